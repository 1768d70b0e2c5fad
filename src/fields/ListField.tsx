import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { FieldValidationMessage, IconButton, Stack, Text, useStyles2 } from '@grafana/ui';
import type { ReactNode } from 'react';

import type { Editing } from './bind';
import type { Option } from './choices';
import { Fields } from './layout';
import { SelectField } from './pickers';

interface Props<T> extends Editing<T[]> {
  /** What one item is called, such as "step". */
  noun: string;
  /** The items that can be added. */
  kinds: Array<Option & { initial: T }>;
  titleOf: (item: T) => string;
  /** The order matters, and can be changed. */
  ordered?: boolean;
  error?: { index: number; message: string };
  children: (item: Editing<T>) => ReactNode;
}

/** Edits a list of objects: the fields of each, then a picker that adds one. */
export function ListField<T>({ value: items, onChange, noun, kinds, titleOf, ordered, error, children }: Props<T>) {
  const styles = useStyles2(getStyles);
  const move = (item: T, from: number, to: number) => onChange(items.toSpliced(from, 1).toSpliced(to, 0, item));
  const add = (chosen?: string) =>
    onChange([...items, ...kinds.filter(({ value }) => value === chosen).map(({ initial }) => initial)]);
  return (
    <>
      {items.map((item, i) => {
        const name = `${noun} ${i + 1}`;
        return (
          <div key={i} role="group" aria-label={name} className={styles.item}>
            <Stack justifyContent="space-between">
              <Text variant="bodySmall" weight="medium">{`${i + 1}. ${titleOf(item)}`}</Text>
              <Stack gap={0.5}>
                {ordered && (
                  <>
                    <IconButton
                      name="arrow-up"
                      tooltip={`Move ${name} up`}
                      disabled={i === 0}
                      onClick={() => move(item, i, i - 1)}
                    />
                    <IconButton
                      name="arrow-down"
                      tooltip={`Move ${name} down`}
                      disabled={i === items.length - 1}
                      onClick={() => move(item, i, i + 1)}
                    />
                  </>
                )}
                <IconButton
                  name="trash-alt"
                  tooltip={`Remove ${name}`}
                  onClick={() => onChange(items.toSpliced(i, 1))}
                />
              </Stack>
            </Stack>
            <Fields>{children({ value: item, onChange: (changed) => onChange(items.with(i, changed)) })}</Fields>
            {error?.index === i && <FieldValidationMessage>{error.message}</FieldValidationMessage>}
          </div>
        );
      })}
      <SelectField
        label={`Add ${noun}`}
        placeholder="Choose"
        options={kinds}
        required
        width={24}
        value={undefined}
        onChange={add}
      />
    </>
  );
}

const getStyles = ({ colors, shape, spacing }: GrafanaTheme2) => ({
  item: css({
    display: 'grid',
    gridTemplateColumns: 'minmax(0, 1fr)',
    gap: spacing(0.5),
    padding: spacing(1),
    border: `1px solid ${colors.border.medium}`,
    borderRadius: shape.radius.default,
    overflowWrap: 'anywhere',
  }),
});
