import type { TimeRange } from '@grafana/data';

import type { Editing } from '../fields/bind';
import type { Field } from '../source/applicable';
import type { DataSource } from '../source/DataSource';
import { toArray } from '../source/loose';
import type { Mapping, Query } from '../source/query';
import type { Place } from './draft';

/** What each part of the query editor is given. Its value is the draft, and a change runs the query. */
export interface PartProps extends Editing<Query> {
  source: DataSource;
  place: Place;
  /** Whether a field applies to the query as it stands. The draft may hold others, which are neither shown nor saved. */
  uses: (field: Field) => boolean;
  /** The dashboard's time zone, by its IANA name. */
  timezone: string;
  range?: TimeRange;
  /** The mapping to start from when the user turns to a table: the last one, or one with only the default keyspace. */
  lastTable: Mapping;
  /** Why the last run failed, if one step or condition is to blame. */
  fault?: Fault;
}

export interface Fault {
  list: 'then' | 'while';
  index: number;
  message: string;
}

/** The step or condition of the query that an error is about. The back end begins it with "step 2: " or "while 1: ". */
export function faultIn(query: Query, error = ''): Fault | undefined {
  const [, word, number, message = ''] = /^(step|while) (\d+): (.*)$/s.exec(error) ?? [];
  const list = word === 'step' ? 'then' : 'while';
  const index = Number(number) - 1;
  return word && index < toArray<object>(query[list]).length ? { list, index, message } : undefined;
}
