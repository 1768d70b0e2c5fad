import type { Editing } from '../fields/bind';
import type { DataSource } from '../source/DataSource';
import type { Query } from '../source/query';

/** What each part of the query editor is given. A change runs the query. */
export interface PartProps extends Editing<Query> {
  source: DataSource;
  /** The dashboard's time zone, by its IANA name. */
  timezone: string;
  /** The query belongs to an alert rule, which has other defaults and no dashboard. */
  alerting: boolean;
}
