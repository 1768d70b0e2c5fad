import { type List, mapValues, toList } from './loose';
import { type Condition, escapeWildcards, isLegacy, type Mapping, mappingOf, type Query, type Step } from './query';
import type { Templates } from './Templates';

/** The keys of an object that take variables: as one text, or as a list with an entry for each value. */
interface Keys<T> {
  texts: Array<keyof T>;
  lists?: Array<keyof T>;
}

// prettier-ignore
const queryKeys: Keys<Query> = {
  texts: [
    'alias', 'window', 'timezone', 'origin', 'edges', 'fill', 'maxHold', 'combine', 'pivot', 'maxAge',
    'longerThan', 'lookBack', 'search', 'limit', 'body', 'level', 'tag', 'column', 'layer', 'bbox', 'track', 'property',
    'precision', 'within', 'maxGap', 'radius',
  ],
  lists: ['zone', 'datapointType', 'aggregate', 'shift', 'by', 'show', 'labels', 'columns'],
};
const mappingKeys: Keys<Mapping> = {
  texts: ['keyspace', 'name', 'every', 'timezone', 'origin', 'latitude', 'longitude', 'settledAfter'],
  lists: ['values', 'labels', 'ignore'],
};
const conditionKeys: Keys<Condition> = { texts: ['datapoint', 'op'], lists: ['value', 'hours', 'weekdays', 'months'] };
const stepKeys: Keys<Step> = {
  texts: ['expr', 'unit', 'pivot', 'window', 'moving', 'combine', 'top', 'bottom', 'of'],
  lists: ['aggregate', 'per', 'by'],
};

/** Fills in the dashboard's variables. */
export function interpolate(query: Query, templates: Templates): Query {
  if (isLegacy(query)) {
    return interpolateLegacy(query, templates);
  }
  const { datapoints, tags, counter, filter, cql } = query;
  const mapping = mappingOf(query);
  const step = (each: Step): Step => ({
    ...fill(each, stepKeys, templates),
    inputs: each.inputs && mapValues(each.inputs, (name) => templates.text(name)),
  });
  return {
    ...fill(query, queryKeys, templates),
    datapoints: datapoints == null ? undefined : templates.list(datapoints, escapeWildcards),
    tags: tags && mapValues(tags, (values) => templates.list(values)),
    table: mapping ? interpolateMapping(mapping, templates) : query.table,
    ignoreUnknown: multiplies(query, templates) ? true : query.ignoreUnknown,
    counter: counter && fill(counter, { texts: ['rollover', 'maxRate'] }, templates),
    while: query.while && mapEach(query.while, (condition) => fill(condition, conditionKeys, templates)),
    then: query.then && mapEach(query.then, step),
    filter: filter && templates.filter(filter),
    // A rule made from a panel keeps the values that it was made with.
    variables: query.queryType === 'cql' && cql ? { ...query.variables, ...templates.valuesIn(cql) } : undefined,
  };
}

/** The back end pastes the values in, as that plugin's saved queries expect. */
function interpolateLegacy(query: Query, templates: Templates): Query {
  const { target, query: statement, keyspace, table, columnTime, columnValue, columnId, valueId } = query;
  const texts = [target, statement, keyspace, table, columnTime, columnValue, columnId, valueId].filter(
    (field) => typeof field === 'string'
  );
  return {
    ...fill(query, { texts: ['alias'] }, templates),
    timezone: templates.text('$__timezone'),
    variables: { ...query.variables, ...templates.valuesIn(texts.join(' ')) },
  };
}

function interpolateMapping(mapping: Mapping, templates: Templates): Mapping {
  const { where, names } = mapping;
  const named = (column: string) =>
    [column, { ...names?.[column], ...templates.texts(where?.[column] ?? []) }] as const;
  return {
    ...fill(mapping, mappingKeys, templates),
    // Null and "" leave a column open, which an empty list would not.
    where: where && mapValues(where, (values) => (values == null || values === '' ? values : templates.list(values))),
    names: names && Object.fromEntries(Object.keys(names).map(named)),
  };
}

/** Whether variables multiply into names of which most never existed, as every site with every sensor does. */
function multiplies(query: Query, templates: Templates): boolean {
  const columns = Object.values(mappingOf(query)?.where ?? {}).filter((values) => templates.multiples(values) > 0);
  return columns.length > 1 || toList(query.datapoints).some((name) => templates.multiples(name) > 1);
}

/** A value without a variable stays as it was written. */
function fill<T extends object>(object: T, { texts, lists = [] }: Keys<T>, templates: Templates): T {
  const filled = { ...object };
  for (const key of [...texts, ...lists]) {
    const value = object[key] as List | undefined;
    if (value != null && toList(value).some((text) => /\$|\[\[/.test(text))) {
      const list = lists.includes(key) ? templates.list(value) : [templates.text(String(value))];
      Object.assign(filled, { [key]: list.length === 1 && !Array.isArray(value) ? list[0] : list });
    }
  }
  return filled;
}

function mapEach<T extends object>(items: T | T[], convert: (item: T) => T): T | T[] {
  return Array.isArray(items) ? items.map(convert) : convert(items);
}
