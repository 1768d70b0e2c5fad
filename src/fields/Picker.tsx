import { css, cx } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Icon, IconButton, useStyles2 } from '@grafana/ui';
import { type KeyboardEvent, useRef, useState } from 'react';

import { type Choices, labelOf, matching, maxOptions, meaningOf, type Option, toOption } from './choices';
import { Menu } from './Menu';
import { useOptions } from './useOptions';

interface Props {
  id: string;
  label: string;
  choices: Choices;
  /** Offered before the choices. */
  extras: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
  /** Gets typed text that is no option, where only options will do; and undefined once the user goes on. */
  onRefuse: (text?: string) => void;
  multiple: boolean;
  custom: boolean;
  required: boolean;
  placeholder?: string;
  invalid?: boolean;
}

/**
 * A text input with a menu. Enter, Tab and a click elsewhere all save what was typed, and an option is taken only by a
 * click or the arrow keys. Grafana's Combobox drops typed text on leaving, and on Enter takes whichever option is first.
 */
export function Picker(props: Props) {
  const { id, label, choices, extras, chosen, onChange, onRefuse, multiple, custom, required } = props;
  const styles = useStyles2(getStyles);
  const box = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLInputElement>(null);
  const [open, setOpen] = useState(false);
  const [draft, setDraft] = useState<string>();
  const [reached, setReached] = useState<string>();
  const text = draft?.trim() ?? '';
  const found = useOptions(choices, text, open);

  // Typed text is judged by the fixed options alone, so that its meaning never depends on how fast a lookup is.
  const fixed = Array.isArray(choices) ? choices.map(toOption) : [];
  const typed = text ? meaningOf(text, fixed, custom) : undefined;
  const options = menuOf(typed, [...matching(extras.map(toOption), text), ...found.options]);
  const active = options.find(({ value }) => value === reached);
  const nameOf = (value: string) => labelOf(fixed.find((option) => option.value === value) ?? { value });

  const reset = (stayOpen: boolean) => {
    setDraft(undefined);
    setReached(undefined);
    setOpen(stayOpen);
  };
  const add = (value: string) => {
    onRefuse(undefined);
    if (!chosen.includes(value)) {
      onChange(multiple ? [...chosen, value] : [value]);
    }
  };
  const remove = (value: string) => onChange(chosen.filter((other) => other !== value));
  const choose = ({ value }: Option) => {
    if (multiple && !text && chosen.includes(value)) {
      remove(value);
    } else {
      add(value);
    }
    reset(multiple);
  };
  const saveTyped = () => {
    if (typed !== undefined) {
      add(typed);
    } else if (text) {
      onRefuse(text);
    } else if (draft !== undefined && !multiple && !required && chosen.length > 0) {
      onChange([]);
    }
    reset(false);
  };
  const move = (by: 1 | -1) => {
    const count = Math.min(options.length, maxOptions);
    const from = active ? options.indexOf(active) : Math.min(0, -by);
    setReached(options[(from + by + count) % count]?.value);
    setOpen(true);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const last = chosen.at(-1);
    if (event.nativeEvent.isComposing) {
      return;
    }
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      event.preventDefault();
      move(event.key === 'ArrowDown' ? 1 : -1);
    } else if (event.key === 'Enter') {
      event.preventDefault(); // or a form around the field is sent
      if (active) {
        choose(active);
      } else {
        saveTyped();
      }
    } else if (event.key === 'Tab' && active && !chosen.includes(active.value)) {
      choose(active);
    } else if (event.key === 'Escape' && open) {
      event.stopPropagation(); // or the dialog around the field closes too
      reset(false);
    } else if (event.key === 'Backspace' && multiple && !draft && last !== undefined && !event.repeat) {
      remove(last);
    }
  };

  const shown = multiple ? '' : chosen.map(nameOf).join();
  return (
    <>
      <div
        ref={box}
        className={cx(styles.box, props.invalid && styles.invalid)}
        onMouseDown={(event) => event.target !== input.current && event.preventDefault()}
        onClick={(event) => {
          input.current?.focus();
          if (!open && draft === undefined) {
            input.current?.select();
          }
          setOpen(!open || event.target === input.current);
        }}
      >
        <div className={styles.values}>
          {multiple &&
            chosen.map((value) => (
              <span key={value} className={styles.pill} title={nameOf(value)}>
                <span>{nameOf(value)}</span>
                <RemoveButton name={`Remove ${nameOf(value)} from ${label}`} onClick={() => remove(value)} />
              </span>
            ))}
          <input
            ref={input}
            id={id}
            role="combobox"
            aria-expanded={open}
            aria-controls={`${id}-menu`}
            aria-activedescendant={active && `${id}-menu-active`}
            aria-autocomplete="list"
            aria-invalid={props.invalid}
            autoComplete="off"
            spellCheck={false}
            title={shown}
            placeholder={multiple && chosen.length > 0 ? undefined : props.placeholder}
            style={draft ? { minWidth: 'min(100%, 80px)' } : undefined}
            value={draft ?? shown}
            onChange={(event) => {
              setDraft(event.currentTarget.value);
              setReached(undefined);
              setOpen(true);
              onRefuse(undefined);
            }}
            onKeyDown={onKeyDown}
            // A look at another window leaves the field as it is.
            onBlur={(event) => document.activeElement !== event.currentTarget && saveTyped()}
          />
        </div>
        {shown && !required && <RemoveButton name={`Clear ${label}`} onClick={() => onChange([])} />}
        <Icon name="angle-down" />
      </div>
      {open && <Menu {...found} id={`${id}-menu`} anchor={box} {...{ options, chosen, active }} onChoose={choose} />}
    </>
  );
}

/** What Enter would save comes first, and no value comes twice. */
function menuOf(typed: string | undefined, options: Option[]): Option[] {
  const byValue = new Map<string, Option>();
  if (typed !== undefined) {
    byValue.set(typed, { value: typed, description: 'As typed' });
  }
  for (const option of options) {
    byValue.set(option.value, option);
  }
  return [...byValue.values()];
}

/** Not a Tab stop: the keyboard has Backspace for it. */
function RemoveButton({ name, onClick }: { name: string; onClick: () => void }) {
  return (
    <IconButton
      name="times"
      size="sm"
      aria-label={name}
      tabIndex={-1}
      style={{ margin: 0, flexShrink: 0 }}
      onClick={(event) => {
        event.stopPropagation();
        onClick();
      }}
    />
  );
}

const getStyles = ({ colors, components, shape, spacing, typography }: GrafanaTheme2) => ({
  box: css({
    display: 'flex',
    alignItems: 'center',
    gap: spacing(0.5),
    minHeight: spacing(components.height.md),
    padding: spacing(0.375, 0.5, 0.375, 1),
    color: colors.text.secondary,
    background: components.input.background,
    border: `1px solid ${components.input.borderColor}`,
    borderRadius: shape.radius.default,
    cursor: 'pointer',
    '&:hover': { borderColor: components.input.borderHover },
    '&:focus-within': { outline: `2px solid ${colors.primary.main}`, outlineOffset: 2 },
    '> svg': { flexShrink: 0 },
  }),
  invalid: css({ borderColor: colors.error.border }),
  values: css({
    display: 'flex',
    flex: 1,
    flexWrap: 'wrap',
    gap: spacing(0.5),
    minWidth: 0,
    input: {
      flex: 1,
      width: 2,
      padding: 0,
      border: 0,
      outline: 0,
      color: components.input.text,
      background: 'none',
      textOverflow: 'ellipsis',
      '&::placeholder': { color: colors.text.disabled },
    },
    // While it is empty, it takes no line of its own after the last value.
    'span + input': { marginRight: spacing(-0.75) },
  }),
  pill: css({
    display: 'flex',
    alignItems: 'center',
    gap: spacing(0.5),
    maxWidth: `calc(100% - ${spacing(2.5)})`,
    padding: spacing(0.25, 0.5, 0.25, 0.75),
    color: colors.text.primary,
    background: colors.action.selected,
    borderRadius: shape.radius.default,
    fontSize: typography.bodySmall.fontSize,
    '> span': { overflow: 'hidden', textOverflow: 'ellipsis', whiteSpace: 'nowrap' },
  }),
});
