// The menus that several parts of the editor share.
import type { Choices, Option } from '../fields/choices';
import { searchIn } from '../fields/pickers';
import { toList } from '../source/loose';
import { mappingOf, typeOf } from '../source/query';
import type { PartProps } from './props';

export function described(descriptions: Record<string, string>): Option[] {
  return Object.entries(descriptions).map(([value, description]) => ({ value, description }));
}

export const aggregates = described({
  mean: 'The mean of the readings',
  min: 'The lowest reading',
  max: 'The highest reading',
  sum: 'The sum of the readings',
  count: 'How many readings',
  first: 'The first reading',
  last: 'The last reading',
  twa: 'The mean over time: each reading holds until the next',
  increase: 'What a meter counted, across glitches and restarts',
  rate: 'The increase per second',
  delta: 'The change, up or down',
  integral: 'The held value times hours: kWh from kW',
  duration: 'The seconds in which a value was held and the conditions passed',
  starts: 'How often the conditions began to pass',
  timeOfMin: 'When the lowest reading came',
  timeOfMax: 'When the highest reading came',
  median: 'The middle reading',
  p90: 'A percentile; type any other, such as p99',
  stddev: 'The standard deviation of a sample',
  direction: 'The mean of angles in degrees',
  majority: '1 where at least half the readings are not zero',
});

export function aggregatesNamed(...names: string[]): Option[] {
  return aggregates.filter(({ value }) => names.includes(value));
}

export const combinations = ['sum', 'mean', 'min', 'max'];

export const wholeRange = { value: 'range', description: 'One window for the time range' };

export const windowSizes = ['1m', '5m', '15m', '1h', '6h', '1d', '1w', '1mo', '1y'];

/** The labels that the query's series may have. */
export function labelChoices({ value: query, source, range }: PartProps): Choices {
  const table = mappingOf(query);
  const added = (['aggregate', 'shift'] as const).filter((field) => toList(query[field]).length > 1);
  switch (typeOf(query)) {
    case 'cql':
      return [...toList(query.labels), 'field', ...added];
    case 'features':
      return [...toList(query.by), ...added];
    default:
      return searchIn(async () => [
        ...(await source.list({ of: 'tagKeys', table }, range)),
        ...(table ? [] : ['datapoint', 'zone', 'type']),
        ...added,
      ]);
  }
}
