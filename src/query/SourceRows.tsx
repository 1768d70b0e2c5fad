import type { PropsWithChildren } from 'react';

import { RadioField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { mappingOf, typeOf } from '../source/query';
import type { PartProps } from './props';
import { TableRows } from './TableRows';

/** Chooses between the plugin's own data, whose fields are the children, and a table that the user already has. */
export function SourceRows({ children, ...props }: PropsWithChildren<PartProps>) {
  const { value: query, onChange, lastTable } = props;
  const mapping = mappingOf(query);
  const from = (
    <RadioField
      label="From"
      hint="The plugin's own store, or a table that you already have."
      options={[
        { value: 'store', label: typeOf(query) === 'features' ? 'Layer' : 'Store' },
        { value: 'table', label: 'Table' },
      ]}
      value={mapping ? 'table' : 'store'}
      onChange={(chosen) => onChange({ ...query, table: chosen === 'table' ? lastTable : undefined })}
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
