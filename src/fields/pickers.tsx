import { getTemplateSrv } from '@grafana/runtime';
import { Combobox, type ComboboxOption, MultiCombobox } from '@grafana/ui';
import { useCallback, useLayoutEffect, useRef, useState } from 'react';

import { type List, type Scalar, toList } from '../source/loose';
import { messageOf } from '../source/resources';
import type { Bound } from './bind';
import { Labelled, type LabelProps } from './Labelled';

export type Choice = string | ComboboxOption;

/** A fixed list, or a search that runs when the menu opens and as the user types. */
export type Choices = Choice[] | ((search: string) => Promise<Choice[]>);

interface PickerProps extends LabelProps {
  options: Choices;
  placeholder?: string;
  /** Takes text that is not among the options. */
  custom?: boolean;
  /** Also offers the dashboard's variables. */
  variables?: boolean;
}

interface SelectProps extends PickerProps, Bound<Scalar, string> {
  required?: boolean;
}

export function SelectField(props: SelectProps) {
  const { value, onChange, required, width = 20 } = props;
  const { error, ...menu } = useMenu(props);
  return (
    <Labelled {...props} width={width} error={error}>
      {(id) => (
        <Combobox
          {...menu}
          id={id}
          value={value === undefined || value === '' ? null : String(value)}
          {...(required ? { isClearable: false } : { isClearable: true })}
          onChange={(option: ComboboxOption | null) => onChange(option?.value)}
        />
      )}
    </Labelled>
  );
}

export function MultiField(props: PickerProps & Bound<List, string[]>) {
  const { value, onChange, width = 28 } = props;
  const { error, ...menu } = useMenu(props);
  // MultiCombobox may report a choice again before it has the new value, which would run the query twice.
  const saved = JSON.stringify(toList(value));
  const reported = useRef(saved);
  useLayoutEffect(() => {
    reported.current = saved;
  }, [saved]);
  const choose = (chosen: string[]) => {
    if (JSON.stringify(chosen) !== reported.current) {
      reported.current = JSON.stringify(chosen);
      onChange(chosen.length > 0 ? chosen : undefined);
    }
  };
  return (
    <Labelled {...props} width={width} error={error}>
      {(id) => (
        <MultiCombobox
          {...menu}
          id={id}
          value={toList(value)}
          onChange={(chosen) => choose(chosen.map((option) => option.value))}
        />
      )}
    </Labelled>
  );
}

/** Makes a search of a whole list. */
export function searchIn(load: () => Promise<string[]>): Choices {
  return async (search) => (await load()).filter((name) => contains(name, search));
}

function contains(text: string, search: string): boolean {
  return text.toLowerCase().includes(search.toLowerCase());
}

function useMenu({ options, placeholder, custom, variables, error: ownError }: PickerProps) {
  const [error, setError] = useState<string>();
  // Combobox forgets which search is the newest when it is given another function.
  const latest = useRef(options);
  useLayoutEffect(() => {
    latest.current = options;
  });
  const search = useCallback(
    async (text: string) => {
      const offered = variables ? variableChoices().filter((name) => contains(name, text)) : [];
      try {
        const found = Array.isArray(latest.current) ? latest.current : await latest.current(text);
        setError(undefined);
        return [...offered, ...found].map(toOption);
      } catch (failure) {
        setError(messageOf(failure));
        return offered.map(toOption);
      }
    },
    [variables]
  );
  return {
    options: Array.isArray(options) ? [...options, ...(variables ? variableChoices() : [])].map(toOption) : search,
    placeholder,
    createCustomValue: custom ?? variables,
    error: ownError ?? error,
  };
}

export function variableChoices(): string[] {
  return getTemplateSrv()
    .getVariables()
    .filter((variable) => variable.type !== 'adhoc')
    .map((variable) => `$${variable.name}`);
}

function toOption(choice: Choice): ComboboxOption {
  return typeof choice === 'string' ? { value: choice, label: choice } : choice;
}
