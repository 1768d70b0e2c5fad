import type { DataQuery } from '@grafana/schema';
import { Button, Combobox, Field, Input, Label, MultiCombobox, Stack } from '@grafana/ui';
import { useId, useState } from 'react';

import type { Variable } from './model';
import { all, type Scene } from './run';

interface Props {
  scene: Scene;
  /** Those of the dashboard's panels, from which an ad hoc filter takes its labels. */
  queries: DataQuery[];
  variable: Variable;
  state?: Scene['variables'][number];
  onChange: (variable: Variable) => void;
  onEdit: () => void;
}

export function VariablePicker(props: Props) {
  const { variable, state, onChange, onEdit } = props;
  const id = useId();
  if (variable.type === 'adhoc') {
    return <FilterPicker {...props} />;
  }
  if (!state || ['datasource', 'constant'].includes(variable.type)) {
    return null;
  }
  const { options, chosen, error } = state;
  const choose = (values: string[]) =>
    onChange({
      ...variable,
      current: { value: values.at(-1) === all ? all : values.filter((value) => value !== all) },
    });
  // Grafana 12.3's MultiCombobox drops its id, so it points to its label instead.
  const labelId = `${id}-label`;
  const label = (
    <Label id={labelId} htmlFor={id}>
      {variable.label ?? variable.name}
    </Label>
  );
  return (
    <Stack alignItems="flex-end" gap={0.5}>
      <Field label={label} error={error} invalid={Boolean(error)} noMargin>
        {variable.type === 'textbox' ? (
          <Input
            id={id}
            width={22}
            defaultValue={chosen[0]}
            onBlur={(event) => choose([event.currentTarget.value])}
            onKeyDown={(event) => event.key === 'Enter' && event.currentTarget.blur()}
          />
        ) : variable.multi ? (
          <MultiCombobox
            id={id}
            aria-labelledby={labelId}
            width={28}
            options={options}
            value={chosen}
            onChange={(picked) => choose(picked.map(({ value }) => value))}
          />
        ) : (
          <Combobox
            id={id}
            width={22}
            options={options}
            value={chosen[0] ?? null}
            onChange={({ value }) => choose([value])}
          />
        )}
      </Field>
      {variable.type === 'query' && (
        <Button
          variant="secondary"
          fill="text"
          icon="pen"
          aria-label={`Edit variable ${variable.name}`}
          onClick={onEdit}
        />
      )}
    </Stack>
  );
}

/** Adds filters of the form label = value, and removes any. */
function FilterPicker({ scene: { source, range: timeRange }, queries, variable, onChange }: Props) {
  const id = useId();
  const [key, setKey] = useState<string>();
  const { filters = [] } = variable;
  const options = async (search: string) => {
    const asked = { filters, queries, timeRange };
    const found = await (key ? source.getTagValues?.({ ...asked, key }) : source.getTagKeys?.(asked));
    const texts = Array.isArray(found) ? found.map(({ text }) => text) : [];
    return texts.filter((text) => text.includes(search)).map((value) => ({ value }));
  };
  const choose = (value: string) => {
    setKey(key ? undefined : value);
    if (key) {
      onChange({ ...variable, filters: [...filters, { key, operator: '=', value }] });
    }
  };
  return (
    <Stack alignItems="flex-end" gap={0.5}>
      <Field label={variable.label ?? variable.name} noMargin>
        <Combobox
          key={key}
          id={id}
          width={22}
          placeholder={key ? `${key} =` : 'Add a filter'}
          options={options}
          value={null}
          onChange={({ value }) => choose(value)}
        />
      </Field>
      {filters.map((filter, i) => (
        <Button
          key={i}
          variant="secondary"
          icon="times"
          onClick={() => onChange({ ...variable, filters: filters.toSpliced(i, 1) })}
        >
          {`${filter.key} ${filter.operator} ${filter.values?.join(', ') ?? filter.value}`}
        </Button>
      ))}
    </Stack>
  );
}
