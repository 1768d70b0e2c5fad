// The menus of a features query's properties. Each holds only what the back end would take.
import type { Choice } from '../fields/choices';
import type { DataSource } from '../source/DataSource';
import { findsStays, mappingOf, type Query } from '../source/query';
import { described } from './options';
import { columnsOf, describe, resolve } from './TableFields';

const steps = described({
  'step.metres': 'The way from the fix before',
  'step.seconds': 'The time since the fix before',
  'step.kmh': 'The speed since the fix before',
});

/** Those of the layer, or the columns of the table. */
export async function ownProperties(source: DataSource, query: Query): Promise<Choice[]> {
  const mapping = mappingOf(query);
  return mapping ? (await columnsOf(source, mapping)).map(describe) : source.resources.properties(resolve(query.layer));
}

export async function propertiesToAggregate(source: DataSource, query: Query): Promise<Choice[]> {
  const within = await withinProperties(source, query);
  if (findsStays(query)) {
    return [{ value: 'seconds', description: 'How long it lasted' }, ...within];
  }
  const [own, track] = await Promise.all([ownProperties(source, query), trackOf(source, query)]);
  return [...own, ...within, ...(track ? steps : [])];
}

export async function propertiesToGroupBy(source: DataSource, query: Query): Promise<Choice[]> {
  const within = await withinProperties(source, query);
  if (findsStays(query)) {
    const track = await trackOf(source, query);
    return track ? [track, ...within] : within;
  }
  return [...(await ownProperties(source, query)), ...within];
}

async function withinProperties(source: DataSource, { within }: Query): Promise<string[]> {
  const names = within ? [...(await source.resources.properties(resolve(within))), 'id'] : [];
  return names.map((name) => `within.${name}`);
}

/** The query's own track, or else the layer's, or a table's only label. */
async function trackOf(source: DataSource, query: Query): Promise<string | undefined> {
  if (query.track) {
    return query.track;
  }
  const mapping = mappingOf(query);
  if (mapping) {
    // Value columns would add the label that tells them apart.
    const labels = mapping.time ? await source.list({ of: 'tagKeys', table: { ...mapping, values: undefined } }) : [];
    return labels.length === 1 ? labels[0] : undefined;
  }
  return (await source.resources.layer(resolve(query.layer)))?.track;
}
