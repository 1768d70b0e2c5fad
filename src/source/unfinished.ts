import { type List, toArray, toList } from './loose';
import {
  type Condition,
  conditionKind,
  findsStays,
  hasSelector,
  isLegacy,
  type Mapping,
  mappingOf,
  type Query,
  type Step,
  stepKind,
  type StepKind,
  typeOf,
} from './query';

const isEmpty = (list?: List) => !toList(list).some(Boolean);

/** What the user has yet to do before the query can run, if anything. Mistakes are left for the back end to name. */
export function unfinished(query: Query): string | undefined {
  if (isLegacy(query)) {
    return undefined;
  }
  switch (typeOf(query)) {
    case 'cql':
      return query.cql?.trim() ? inShaping(query) : 'Write a SELECT statement.';
    case 'rows':
      return inMapping(mappingOf(query) ?? {}, [], 'Choose the time column.');
    case 'features':
      return inFeatures(query) ?? inShaping(query);
    case 'list':
      return inList(query);
    default:
      return inSource(query) ?? inShaping(query);
  }
}

function inSource(query: Query): string | undefined {
  const mapping = mappingOf(query);
  if (mapping) {
    return inMapping(mapping, ['values'], 'Choose the time column and the values.');
  }
  return hasSelector(query) ? undefined : 'Choose datapoints, a zone, a type or a tag.';
}

function inMapping(mapping: Mapping, needed: Array<keyof Mapping>, advice: string): string | undefined {
  if (!mapping.name) {
    return 'Choose a table.';
  }
  if (!mapping.time || needed.some((key) => !mapping[key])) {
    return advice;
  }
  // The editor holds the place of a partition key column with an empty list.
  const open = Object.entries(mapping.where ?? {}).find(([, values]) => Array.isArray(values) && values.length === 0);
  return open && `Choose a value for ${open[0]}.`;
}

function inShaping(query: Query): string | undefined {
  const conditions = toArray(query.while);
  if (query.format === 'periods' && conditions.length === 0) {
    return 'Add the condition whose periods to list.';
  }
  return [...conditions.map(inCondition), ...toArray(query.then).map(inStep)].find(Boolean);
}

function inCondition(condition: Condition, index: number): string | undefined {
  const { datapoint, op, value, hours, weekdays, months } = condition;
  const name = `condition ${index + 1}`;
  if (conditionKind(condition) === 'clock') {
    return [hours, weekdays, months].every(isEmpty) ? `Give ${name} hours, weekdays or months.` : undefined;
  }
  if (datapoint === '') {
    return `Choose a datapoint for ${name}.`;
  }
  return toList(value).filter(Boolean).length < (op === 'between' ? 2 : 1) ? `Give ${name} a value.` : undefined;
}

const stepNeeds: Record<StepKind, Partial<Record<Exclude<StepKind, 'cumulative'>, string>>> = {
  expr: { expr: 'an expression' },
  pivot: { pivot: 'a label', expr: 'an expression' },
  aggregate: { aggregate: 'an aggregate' },
  per: { aggregate: 'an aggregate', per: 'hour, weekday or month' },
  moving: { aggregate: 'an aggregate', moving: 'a span' },
  combine: { combine: 'a way to combine' },
  cumulative: {},
  top: { top: 'a number of series' },
  bottom: { bottom: 'a number of series' },
};

function inStep(step: Step, index: number): string | undefined {
  const kind = stepKind(step);
  const needs = Object.entries(kind ? stepNeeds[kind] : {});
  const lack = needs.find(([key]) => isEmpty(step[key as keyof Step] as List | undefined));
  return lack && `Give step ${index + 1} ${lack[1]}.`;
}

function inList(query: Query): string | undefined {
  if (query.of === 'tagValues' && !query.tag) {
    return 'Choose a tag.';
  }
  if (query.of === 'keys' && !(mappingOf(query)?.name && query.column)) {
    return 'Choose a table and a key column.';
  }
  return undefined;
}

function inFeatures(query: Query): string | undefined {
  const { format = 'table', layer, within, aggregate, property } = query;
  const mapping = mappingOf(query);
  const source = mapping
    ? inMapping(mapping, ['latitude', 'longitude'], 'Choose the time, latitude and longitude columns.')
    : !layer && 'Choose a layer.';
  if (source) {
    return source;
  }
  if (format === 'visits' && !within) {
    return 'Choose the layer of the places that are visited.';
  }
  if (!findsStays(query) && !property && toList(aggregate).some((name) => name !== 'count')) {
    return 'Choose the property to aggregate.';
  }
  return undefined;
}
