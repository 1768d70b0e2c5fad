import { type PropsWithChildren, useState } from 'react';

import { RadioField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { type Mapping, mappingOf, typeOf } from '../source/query';
import type { PartProps } from './props';
import { TableRows } from './TableRows';

/** Chooses between the plugin's own data, whose fields are the children, and a table that the user already has. */
export function SourceRows({ children, ...props }: PropsWithChildren<PartProps>) {
  const { value: query, onChange, source } = props;
  const mapping = mappingOf(query);
  const [left, setLeft] = useState<Mapping>({ keyspace: source.defaultKeyspace });
  const from = (
    <RadioField
      label="From"
      hint="The plugin's own store, or a table that you already have."
      options={[
        { value: 'store', label: typeOf(query) === 'features' ? 'Layer' : 'Store' },
        { value: 'table', label: 'Table' },
      ]}
      value={mapping ? 'table' : 'store'}
      onChange={(chosen) => {
        setLeft(mapping ?? left);
        onChange({ ...query, table: chosen === 'table' ? left : undefined });
      }}
    />
  );
  return mapping ? (
    <TableRows {...props} lead={from} />
  ) : (
    <Row>
      {from}
      {children}
    </Row>
  );
}
