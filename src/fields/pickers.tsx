import { getTemplateSrv } from '@grafana/runtime';
import { useState } from 'react';

import { type List, type Scalar, toList } from '../source/loose';
import type { Bound } from './bind';
import type { Choice, Choices } from './choices';
import { Labelled, type LabelProps } from './Labelled';
import { Picker } from './Picker';

interface PickerProps extends LabelProps {
  options: Choices;
  placeholder?: string;
  /** Takes text that is not among the options. A field whose options are looked up always does. */
  custom?: boolean;
  /** Also offers the dashboard's variables. */
  variables?: boolean;
  required?: boolean;
}

export function SelectField({ value, onChange, width = 20, ...props }: PickerProps & Bound<Scalar, string>) {
  return (
    <PickerField
      {...props}
      width={width}
      multiple={false}
      chosen={toList(value).filter(Boolean)}
      onChange={([chosen]) => onChange(chosen)}
    />
  );
}

export function MultiField({ value, onChange, width = 28, ...props }: PickerProps & Bound<List, string[]>) {
  return (
    <PickerField
      {...props}
      width={width}
      multiple
      chosen={[...new Set(toList(value))]}
      onChange={(chosen) => onChange(chosen.length > 0 ? chosen : undefined)}
    />
  );
}

interface FieldProps extends PickerProps {
  multiple: boolean;
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

function PickerField(props: FieldProps) {
  const { label, options, placeholder, custom, variables, required = false, multiple, chosen, onChange } = props;
  const [refused, setRefused] = useState<string>();
  return (
    <Labelled {...props} error={refused ? `"${refused}" is not an option` : props.error}>
      {(id) => (
        <Picker
          {...{ id, label, placeholder, required, multiple, chosen, onChange }}
          choices={options}
          extras={variables ? variableChoices() : []}
          custom={!Array.isArray(options) || Boolean(custom ?? variables)}
          onRefuse={setRefused}
        />
      )}
    </Labelled>
  );
}

/** Options that are loaded whole when the menu opens, and searched in the browser. */
export function searchIn(load: () => Promise<Choice[]>): Choices {
  return { load };
}

export function variableChoices(): string[] {
  return getTemplateSrv()
    .getVariables()
    .filter((variable) => variable.type !== 'adhoc')
    .map((variable) => `$${variable.name}`);
}
