import { Box, Input, RadioButtonGroup, Switch } from '@grafana/ui';
import { useState } from 'react';

import { type Flag, isOn, type Scalar } from '../source/loose';
import type { Bound } from './bind';
import { Labelled, type LabelProps } from './Labelled';

interface TextProps extends LabelProps, Bound<Scalar, string> {
  placeholder?: string;
}

/** Reports its text on blur or Enter, so that no query runs on half a word. */
export function TextField({ value, onChange, placeholder, width = 16, ...label }: TextProps) {
  const [draft, setDraft] = useState<string>();
  const saved = String(value ?? '');
  const commit = () => {
    if (draft !== undefined && draft.trim() !== saved) {
      onChange(draft.trim() || undefined);
    }
    setDraft(undefined);
  };
  return (
    <Labelled {...label} width={width}>
      {(id) => (
        <Input
          id={id}
          value={draft ?? saved}
          placeholder={placeholder}
          autoComplete="off"
          spellCheck={false}
          onChange={(event) => setDraft(event.currentTarget.value)}
          onBlur={commit}
          onKeyDown={(event) => event.key === 'Enter' && commit()}
        />
      )}
    </Labelled>
  );
}

interface SwitchProps extends LabelProps, Bound<Flag, boolean> {
  byDefault?: boolean;
}

export function SwitchField({ value, onChange, byDefault = false, ...label }: SwitchProps) {
  return (
    <Labelled {...label}>
      {(id) => (
        <Box display="flex" alignItems="center" height={label.description ? 2.5 : 4}>
          <Switch
            id={id}
            value={isOn(value ?? byDefault)}
            onChange={(event) => onChange(event.currentTarget.checked)}
          />
        </Box>
      )}
    </Labelled>
  );
}

interface RadioProps<T> extends LabelProps {
  value: T;
  onChange: (value: T) => void;
  options: Array<{ value: T; label: string; description?: string }>;
}

export function RadioField<T extends string>({ value, onChange, options, ...label }: RadioProps<T>) {
  return (
    <Labelled {...label}>
      {(id) => (
        <RadioButtonGroup id={id} aria-label={label.label} options={options} value={value} onChange={onChange} />
      )}
    </Labelled>
  );
}
