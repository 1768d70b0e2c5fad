import type { ScopedVars } from '@grafana/data';
import { getTemplateSrv } from '@grafana/runtime';

import { type List, mapValues, toList } from './loose';
import { macros } from './macros';
import { escapeWildcards, isLegacy, type Mapping, type Query } from './query';

const maxCombinations = 100_000;

/** Fills in dashboard variables, each in the way that keeps its values whole where they land. */
export function interpolate(query: Query, scope: ScopedVars): Query {
  const text = (template?: string) => template && getTemplateSrv().replace(String(template), scope, 'csv');
  const expandAll = (templates: List, escape?: (value: string) => string) =>
    toList(templates).flatMap((template) => expand(template, scope, escape));
  const list = (templates?: List, escape?: (value: string) => string) =>
    templates == null ? undefined : expandAll(templates, escape);
  const mapping = (table: Mapping): Mapping => ({
    ...table,
    keyspace: text(table.keyspace),
    name: text(table.name),
    timezone: text(table.timezone),
    values: list(table.values),
    where: table.where && mapValues(table.where, expandAll),
  });
  const scalars = (value?: List) => (typeof value === 'string' ? text(value) : list(value));

  if (isLegacy(query)) {
    // The back end pastes the values in, as that plugin's saved queries expect.
    const { target, query: statement, keyspace, table, columnTime, columnValue, columnId, valueId } = query;
    const texts = [target, statement, keyspace, table, columnTime, columnValue, columnId, valueId].filter(
      (field) => typeof field === 'string'
    );
    const variables = { ...query.variables, ...variablesIn(texts.join(' '), scope) };
    return { ...query, alias: text(query.alias), timezone: expand('$__timezone', scope)[0], variables };
  }
  return {
    ...query,
    datapoints: list(query.datapoints, escapeWildcards),
    zone: list(query.zone),
    datapointType: list(query.datapointType),
    tags: query.tags && mapValues(query.tags, expandAll),
    table: typeof query.table === 'object' ? mapping(query.table) : query.table,
    alias: text(query.alias),
    aggregate: list(query.aggregate),
    window: text(query.window),
    timezone: text(query.timezone),
    fill: typeof query.fill === 'string' ? text(query.fill) : query.fill,
    maxHold: text(query.maxHold),
    while: query.while && {
      ...query.while,
      datapoint: text(query.while.datapoint),
      value: typeof query.while.value === 'number' ? query.while.value : scalars(query.while.value),
    },
    combine: text(query.combine),
    by: list(query.by),
    maxAge: text(query.maxAge),
    longerThan: text(query.longerThan),
    // A rule made from a panel keeps the values that it was made with.
    variables: query.cql ? { ...query.variables, ...variablesIn(query.cql, scope) } : undefined,
    tag: text(query.tag),
    column: text(query.column),
    layer: text(query.layer),
    bbox: text(query.bbox),
    filter: query.filter && interpolateFilter(query.filter, scope),
    track: text(query.track),
    property: text(query.property),
    precision: typeof query.precision === 'string' ? text(query.precision) : query.precision,
  };
}

/** One text for each combination of the values of the template's variables. */
function expand(template: string, scope: ScopedVars, escape = (value: string) => value): string[] {
  const slots = new Map<string, string[]>();
  const marked = getTemplateSrv().replace(template, scope, (value: List, variable?: { name?: string }) => {
    const slot = `\0${variable?.name ?? slots.size}\0`;
    slots.set(slot, toList(value).map(escape));
    return slot;
  });
  let texts = [marked];
  for (const [slot, values] of slots) {
    if (texts.length * values.length > maxCombinations) {
      throw new Error(`${template} stands for more than ${maxCombinations} names: select fewer values, or use *`);
    }
    texts = texts.flatMap((text) => values.map((value) => text.split(slot).join(value)));
  }
  return texts;
}

/** The values of the variables that a statement names. The back end binds them. */
function variablesIn(cql: string, scope: ScopedVars): Record<string, string[]> {
  const names = new Set([...cql.matchAll(/\$(\w+)|(?:\$\{|\[\[)([\w.]+)/g)].map((match) => match[1] ?? match[2]));
  const variables: Record<string, string[]> = {};
  for (const name of names) {
    const reference = `\${${name}}`;
    const values = expand(reference, scope);
    if (name && values[0] !== reference && !macros.some((macro) => macro.name === name)) {
      variables[name] = values;
    }
  }
  return variables;
}

/** A variable becomes CQL2 literals, or part of the string that it stands in. */
function interpolateFilter(filter: string, scope: ScopedVars): string {
  const escape = (value: string) => value.replaceAll("'", "''");
  const literal = (value: string) => (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(value) ? value : `'${escape(value)}'`);
  const literals = (value: List) => toList(value).map(literal).join(', ');
  return filter
    .split(/('(?:[^']|'')*')/)
    .map((part, i) =>
      i % 2 === 1 ? expand(part, scope, escape).join(', ') : getTemplateSrv().replace(part, scope, literals)
    )
    .join('');
}
