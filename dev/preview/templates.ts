import type { TypedVariableModel } from '@grafana/data';
import type { TemplateSrv } from '@grafana/runtime';

type Value = string | string[];
type Format = (value: Value, variable: { name: string }) => string;

interface State {
  /** A custom value for All is raw: it is pasted as it is. */
  value: Value | { raw: string };
  options?: Array<{ value: string; text: string }>;
}

/** The dashboard's variables, by name. */
export const variableStates = new Map<string, State>();

/** Fills in $name, ${name} and ${name:format}. Every named format joins values with commas. */
export const templateService: TemplateSrv = {
  getVariables: () =>
    [...variableStates].map(([name, { options = [] }]) => ({ name, type: 'query', options }) as TypedVariableModel),
  containsTemplate: (text = '') => templateService.replace(text) !== text,
  updateTimeRange: () => undefined,
  replace: (text = '', scope, format) =>
    text.replace(/\$(\w+)|\$\{(\w+)(:\w+)?\}/g, (whole, plain?: string, braced?: string, named?: string) => {
      const name = plain ?? braced ?? '';
      const value = scope?.[name] ? String(scope[name].value) : variableStates.get(name)?.value;
      if (value === undefined) {
        return whole;
      }
      if (typeof value === 'object' && 'raw' in value) {
        return value.raw;
      }
      return typeof format === 'function' && !named ? (format as Format)(value, { name }) : [value].flat().join(',');
    }),
};
