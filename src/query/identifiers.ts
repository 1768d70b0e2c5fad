// The words that Cassandra 4.0 to 5.0 do not take as a name without quotes.
const reserved = new Set(
  `add allow alter and apply asc authorize batch begin by columnfamily create default delete desc describe drop entries
  execute false from full grant if in index infinity insert into is keyspace limit materialized mbean mbeans modify nan
  norecursive not null of on or order primary rename replace revoke schema select set table to token true truncate
  unlogged unset update use using view where with`.split(/\s+/)
);

/** A name as CQL must spell it. */
export function quote(name: string): string {
  return /^[a-z][a-z0-9_]*$/.test(name) && !reserved.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

/** The name that CQL spells so. */
export function unquote(name?: string): string | undefined {
  return name?.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name?.toLowerCase();
}
