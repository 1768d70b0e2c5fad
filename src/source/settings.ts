import type { DataSourceJsonData } from '@grafana/data';

import type { Flag, List, Scalar } from './loose';

export interface Authorizations {
  roles?: Record<string, List>;
  logins?: Record<string, List>;
  background?: List;
}

export interface Settings extends DataSourceJsonData {
  hosts?: List;
  user?: string;
  allowedAuthenticators?: List;
  consistency?: string;
  localDatacenter?: string;
  discoverHosts?: Flag;
  tls?: Flag;
  tlsSkipVerify?: Flag;
  serverName?: string;
  enableSecureSocksProxy?: boolean;
  queryTimeout?: Scalar;
  maxRows?: Scalar;
  maxSeries?: Scalar;
  cacheSize?: Scalar;
  keyspace?: string;
  allowedKeyspaces?: List;
  storeKeyspace?: string;
  layout?: string;
  layoutTimezone?: string;
  replication?: Record<string, Scalar>;
  allowWrites?: Flag;
  writeRole?: string;
  deleteRole?: string;
  packAfter?: Scalar;
  newDatapoints?: Array<{ match?: string }>;
  authorizations?: Authorizations;

  // The other Cassandra plugin's names, which hold where ours are unset.
  useCustomTLS?: Flag;
  allowInsecureTLS?: Flag;
}

export interface Secrets {
  password?: string;
  tlsCACert?: string;
  tlsClientCert?: string;
  tlsClientKey?: string;
}
