// The editor works on a draft: the saved query, plus what the user set that does not apply at the moment.
import { fieldsOf, ownFields, split } from '../source/applicable';
import { statementKey, toCql } from '../source/legacy';
import {
  hasSelector,
  isLegacy,
  type Mapping,
  mappingOf,
  type Query,
  type QueryType,
  restarted,
  seriesTypes,
  typeOf,
} from '../source/query';

/** What a query is for, which decides the types and formats on offer. */
export type Place = 'panel' | 'rule' | 'variable' | 'annotation';

export type Kind = QueryType | 'legacy';

/** What an editor remembers while it is open. None of it is saved. */
export interface Memory {
  /** The fields of the present draft that do not apply. */
  aside: Partial<Query>;
  /** The draft of each kind, as the user left it. */
  drafts: Partial<Record<Kind, Query>>;
  /** The choice of series that Series, Latest and Silences share, as the user left it, unless it was empty. */
  series?: Partial<Query>;
  /** The last mapping that named a table. */
  table?: Mapping;
}

export const emptyMemory: Memory = { aside: {}, drafts: {} };

export function kindOf(query: Query): Kind {
  return isLegacy(query) ? 'legacy' : typeOf(query);
}

/** Something outside the editor may have replaced the query, and then only what still does not apply is added. */
export function draftOf(query: Query, { aside }: Memory): Query {
  const used = fieldsOf(query);
  const unused = ownFields.filter((field) => !used.includes(field) && aside[field] !== undefined);
  return { ...query, ...Object.fromEntries(unused.map((field) => [field, aside[field]])) };
}

/** Divides a changed draft into the query to save and what to remember. The zone is the dashboard's. */
export function settle(before: Query, changed: Query, memory: Memory, zone: string) {
  const [was, is] = [before, changed].map((query) => !isLegacy(query) && fieldsOf(query).includes('timezone'));
  const retyped = kindOf(before) !== kindOf(changed);
  // Days are cut where the user sees them cut. The zone is saved by name, for rules and shared dashboards to follow.
  // A zone that was left empty stays UTC when it applies again.
  const fresh = retyped ? !memory.drafts[kindOf(changed)] : !was;
  const fallback = is && fresh ? zone : was && !is && !retyped ? 'UTC' : undefined;
  const { saved, aside } = split({ ...changed, timezone: changed.timezone ?? fallback });
  return { saved, memory: { ...remember(before, retyped, memory), aside } };
}

function remember(draft: Query, retyped: boolean, memory: Memory): Memory {
  const kind = kindOf(draft);
  const mapping = mappingOf(draft);
  const table = mapping?.name ? mapping : memory.table;
  if (!retyped) {
    return { ...memory, table };
  }
  const chosen = (mapping ? mapping.name : hasSelector(draft)) ? sourceOf(draft) : undefined;
  const series = choosesSeries(kind) ? chosen : memory.series;
  return { ...memory, table, series, drafts: { ...memory.drafts, [kind]: draft } };
}

function choosesSeries(kind: Kind): boolean {
  return seriesTypes.some((type) => type === kind);
}

function sourceOf(query: Query) {
  const { datapoints, zone, datapointType, tags, adhocFilters } = query;
  return { datapoints, zone, datapointType, tags, adhocFilters, table: mappingOf(query) };
}

/** The draft for another kind: as the user left it, or else a new one on the same series. */
export function retype(draft: Query, kind: Kind, memory: Memory, place: Place, keyspace?: string): Query {
  const source = sourceOf(draft);
  const { table } = source;
  const series = choosesSeries(kindOf(draft)) ? source : memory.series;
  const cleared = Object.fromEntries(Object.keys(draft).map((field) => [field, undefined]));
  const start = (fields: Partial<Query>): Query => ({ ...cleared, ...fields, ...restarted(draft) });

  const earlier = memory.drafts[kind];
  if (earlier) {
    return start({ ...earlier, ...(choosesSeries(kind) && series) });
  }
  const fresh = { queryType: kind, alias: draft.alias };
  switch (kind) {
    case 'series':
      return start({ ...fresh, ...(series ?? source), ...seriesDefaults[place] });
    case 'cql': {
      const legacy = isLegacy(draft);
      const format = place === 'rule' || (legacy && place === 'panel') ? 'series' : undefined;
      const statement = legacy
        ? { cql: toCql(draft), labels: statementKey(draft) ? undefined : draft.columnId }
        : { cql: draft.cql };
      // Selectors are carried along unseen, for a type that the user opens next.
      return start({ ...fresh, ...source, format, ...statement });
    }
    case 'rows':
      return start({ ...fresh, ...source, table: table ?? { keyspace } });
    case 'features':
      return start({ ...fresh, ...source, table: table?.latitude ? table : undefined, format: featureFormats[place] });
    case 'list':
      return start({ ...fresh, ...source, table: undefined, of: 'datapoints' });
    default:
      return start({ ...fresh, ...(series ?? source) });
  }
}

const seriesDefaults: Partial<Record<Place, Partial<Query>>> = {
  panel: { thin: true },
  annotation: { format: 'periods' },
};
const featureFormats: Partial<Record<Place, string>> = { rule: 'number', annotation: 'stops' };
