import { binder, type Editing } from '../fields/bind';
import { type Choice, maxOptions } from '../fields/choices';
import { EntriesField } from '../fields/EntriesField';
import { MultiField, searchIn } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import { escapeWildcards, type Selectors } from '../source/query';

/** Searches on the server, since a store may hold more names than a menu should. */
export function searchDatapoints(source: DataSource, spell = (name: string) => name) {
  return async (search: string): Promise<Choice[]> => {
    const found = await source.resources.datapoints(search, maxOptions + 1);
    return found.map(({ name, description, unit }) => ({
      value: spell(name),
      label: name,
      description: [description, unit].filter(Boolean).join(' · '),
    }));
  };
}

interface Props<T> extends Editing<T> {
  source: DataSource;
  /** False outside a query, where no dashboard fills variables in. */
  variables?: boolean;
}

export function SelectorFields<T extends Selectors>({ source, value, onChange, variables = true }: Props<T>) {
  const bind = binder<Selectors>({ value, onChange: (selectors) => onChange({ ...value, ...selectors }) });
  const picker = { variables, custom: true, placeholder: 'Any' };
  const listed = (of: string, tag?: string) => searchIn(() => source.list({ of, tag }));
  return (
    <>
      <MultiField
        {...picker}
        label="Datapoints"
        hint="Search by name, or type a pattern in which * matches any text."
        placeholder="Search, or floor2/*/temp"
        options={searchDatapoints(source, escapeWildcards)}
        width={40}
        grow
        {...bind('datapoints')}
      />
      <MultiField
        {...picker}
        label="Zone"
        hint="Includes the zones below it."
        options={listed('zones')}
        width={26}
        {...bind('zone')}
      />
      <MultiField {...picker} label="Type" options={listed('types')} width={22} {...bind('datapointType')} />
      <EntriesField label="Tag" options={listed('tagKeys')} width={14} {...bind('tags')}>
        {(tag, entry) => (
          <MultiField {...picker} label={tag} options={listed('tagValues', tag)} width={22} {...entry} />
        )}
      </EntriesField>
    </>
  );
}
