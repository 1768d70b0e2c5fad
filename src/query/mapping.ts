import { withEntry } from '../fields/bind';
import { isOn, toList } from '../source/loose';
import type { Mapping } from '../source/query';
import type { Column } from '../source/resources';

export function isKey({ kind }: Column): boolean {
  return kind === 'partition_key' || kind === 'clustering';
}

/** The key columns that tell series apart: all but those that the mapping gives another job. */
export function seriesKeys(mapping: Mapping, columns: Column[]): Column[] {
  const taken = Object.keys({ ...mapping.time, ...mapping.bucket, ...mapping.shards });
  return columns.filter((column) => isKey(column) && !taken.includes(column.name));
}

/** Holds the place of each partition key column that still needs a value, so that the query waits for it. */
export function withOpenKeys(mapping: Mapping, columns: Column[]): Mapping {
  const keys = seriesKeys(mapping, columns);
  let { where } = mapping;
  for (const column of columns.filter(isKey)) {
    const values = where?.[column.name];
    if (!keys.includes(column)) {
      where = withEntry(where, column.name, undefined);
    } else if (toList(values).length === 0) {
      const needed = column.kind === 'partition_key' && !isOn(mapping.allowScan);
      where = withEntry(where, column.name, needed ? [] : undefined);
    }
  }
  return { ...mapping, where };
}

/** The part of a mapping that finds a column's values, given what is chosen for the earlier columns. */
export function keyLookup(mapping: Mapping, earlier: string[]): Mapping {
  const { keyspace, name, time, bucket, every, timezone, origin, shards, allowScan } = mapping;
  const chosen = Object.entries(mapping.where ?? {}).filter(
    ([column, values]) => earlier.includes(column) && toList(values).length > 0
  );
  return {
    keyspace,
    name,
    time,
    bucket,
    every,
    timezone,
    origin,
    shards,
    allowScan,
    where: Object.fromEntries(chosen),
  };
}
