import type { Query } from './query';

/** Where a query of the other plugin keeps its CQL. One from its configurator has none. */
export function statementKey({ query, rawQuery, target, table }: Query): 'query' | 'target' | undefined {
  if (query !== undefined) {
    return 'query';
  }
  return rawQuery || (target !== undefined && !table) ? 'target' : undefined;
}

/** A query of the other plugin as a statement of our own, in which variables are bound and need no format. */
export function toCql(query: Query): string {
  const key = statementKey(query);
  const statement = key ? (query[key] ?? '') : built(query);
  return statement.replace(/\$\{(\w+):(?:csv|singlequote|sqlstring|doublequote)\}/g, '${$1}');
}

const needsNoQuotes = /^(-?\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|'.*'|\$\w+|\$\{[^}]+\})$/i;

function built({ keyspace, table, columnId, columnValue, columnTime, valueId, instant, filtering }: Query): string {
  if (typeof table !== 'string' || !columnId || !columnValue || !columnTime) {
    return '';
  }
  const ids = String(valueId ?? '')
    .split(',')
    .map((id) => id.trim())
    .map((id) => (needsNoQuotes.test(id) ? id : `'${id.replaceAll("'", "''")}'`));
  return [
    `SELECT ${columnId}, ${columnValue}, ${columnTime} FROM ${keyspace ? `${keyspace}.` : ''}${table}`,
    `WHERE ${columnId} IN (${ids.join(', ')}) AND $__timeFilter(${columnTime})`,
    instant && 'PER PARTITION LIMIT 1',
    filtering && 'ALLOW FILTERING',
  ]
    .filter(Boolean)
    .join('\n');
}
