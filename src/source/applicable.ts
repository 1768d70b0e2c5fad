// Which fields a query uses. The editor shows and saves only those, since the back end refuses the others.
import { toArray, toList } from './loose';
import { conditionKind, findsStays, isLegacy, type Query, typeOf } from './query';

// prettier-ignore
export const ownFields = [
  'datapoints', 'zone', 'datapointType', 'tags', 'table', 'adhocFilters', 'ignoreUnknown', 'alias', 'format',
  'thin', 'carry', 'aggregate', 'window', 'timezone', 'origin', 'shift', 'edges', 'fill', 'maxHold', 'spread', 'counter',
  'while', 'combine', 'by', 'partial', 'then',
  'show', 'pivot', 'maxAge', 'longerThan',
  'cql', 'labels', 'variables', 'lookBack',
  'columns', 'search', 'limit', 'body', 'level',
  'of', 'tag', 'column',
  'layer', 'bbox', 'filter', 'track', 'current', 'property', 'precision', 'within', 'maxGap', 'radius',
] as const satisfies Array<keyof Query>;

export type Field = (typeof ownFields)[number];

const when = (condition: unknown, ...fields: Field[]): Field[] => (condition ? fields : []);

export function fieldsOf(query: Query): readonly Field[] {
  if (isLegacy(query)) {
    return ownFields;
  }
  const { format, of } = query;
  switch (typeOf(query)) {
    case 'latest':
      return [
        ...source(query),
        ...when(
          toList(query.show).some((shown) => shown !== 'value' && shown !== 'age'),
          'longerThan'
        ),
        ...when(format === 'table', 'pivot'),
        ...(['show', 'format', 'maxAge', 'maxHold', 'alias'] as const),
      ];
    case 'silences':
      return [...source(query), 'longerThan'];
    case 'cql':
      return cql(query);
    case 'rows':
      return [
        ...source(query),
        ...when(format === 'logs', 'body', 'level'),
        ...(['columns', 'search', 'limit', 'format', 'lookBack'] as const),
      ];
    case 'list':
      return [
        'of',
        ...when(of === 'tagValues', 'tag'),
        ...when(of === 'keys', 'column'),
        ...when(of !== 'layers', ...source(query)),
      ];
    case 'features':
      return features(query);
    default:
      return [...source(query), 'format', ...shaping(query)];
  }
}

function cql(query: Query): Field[] {
  const { format, aggregate } = query;
  const series = format === 'series' || format === 'periods' || (format === 'table' && toList(aggregate).length > 0);
  return ['cql', 'variables', 'format', 'lookBack', ...when(series, 'labels', ...shaping(query))];
}

function source({ table }: Query): Field[] {
  return ['table', 'adhocFilters', 'ignoreUnknown', ...when(!table, 'datapoints', 'zone', 'datapointType', 'tags')];
}

function shaping(query: Query): Field[] {
  const aggregates = toList(query.aggregate);
  const periods = query.format === 'periods';
  // A variable may stand for a meter's aggregate.
  const meter = aggregates.some((name) => /^(increase|rate|delta)$|\$/.test(name));
  return [
    ...(['aggregate', 'maxHold', 'alias'] as const),
    ...clock(query),
    ...when(query.format === 'table', 'pivot'),
    ...when(meter, 'spread', 'counter'),
    ...when(aggregates.length === 0 && !periods, 'thin', 'carry'),
    ...when(aggregates.length > 0 && !periods, ...windows, ...combining(query), ...when(query.combine, 'by')),
  ];
}

const windows: Field[] = ['window', 'timezone', 'origin', 'edges', 'fill'];

function clock(query: Query): Field[] {
  const timed =
    query.shift !== undefined || toArray(query.while).some((condition) => conditionKind(condition) === 'clock');
  return ['while', 'shift', ...when(timed, 'timezone')];
}

function combining({ combine }: Query): Field[] {
  return ['combine', 'then', ...when(combine === 'sum', 'partial')];
}

function features(query: Query): Field[] {
  const { format = 'table', table } = query;
  const aggregated = toList(query.aggregate).length > 0;
  const stays = findsStays(query);
  const numbers = format === 'number' || format === 'series';
  return [
    ...(['table', 'ignoreUnknown', 'bbox', 'filter', 'format', 'current', 'track', 'within', 'maxGap'] as const),
    table ? 'adhocFilters' : 'layer',
    ...when(format === 'stops', 'radius', 'longerThan'),
    ...when(format === 'bins', 'precision'),
    ...when(numbers || stays || format === 'bins', 'aggregate', ...when(aggregated, 'property')),
    ...when(stays && aggregated, 'window', ...when(query.window, ...windows)),
    ...when(numbers || (stays && aggregated), 'by', 'alias', ...clock(query), ...combining(query)),
    ...when(format === 'series', ...windows),
  ];
}

/**
 * Divides a query into what applies and what does not. Each field that does not is kept as undefined, since an
 * editor's host may lay the new query over the old one.
 */
export function split(query: Query): { saved: Query; aside: Partial<Query> } {
  const used = fieldsOf(query);
  const unused = ownFields.filter((field) => !used.includes(field));
  return {
    saved: { ...query, ...Object.fromEntries(unused.map((field) => [field, undefined])) },
    aside: Object.fromEntries(unused.flatMap((field) => (query[field] === undefined ? [] : [[field, query[field]]]))),
  };
}
