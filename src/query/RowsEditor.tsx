import { binder } from '../fields/bind';
import { RadioField, TextField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import { mappingOf } from '../source/query';
import type { PartProps } from './props';
import { columnsOf, describe } from './TableFields';
import { TableRows } from './TableRows';

/** The newest rows of a mapped table, as they are. */
export function RowsEditor(props: PartProps) {
  const { value: query, source, place, uses } = props;
  const bind = binder(props);
  const options = searchIn(async () => (await columnsOf(source, mappingOf(query) ?? {})).map(describe));
  return (
    <>
      <TableRows {...props} />
      <Row>
        {place !== 'annotation' && (
          <RadioField
            label="Format"
            options={[
              { value: 'table', label: 'Table' },
              { value: 'logs', label: 'Logs' },
            ]}
            {...bind('format')}
            value={query.format ?? 'table'}
          />
        )}
        <TextField label="Search" hint="Text in any text column, in any case." width={24} grow {...bind('search')} />
        <MultiField
          label="Columns"
          hint="Columns, or paths such as payload.battery. An annotation shows those called timeEnd, title, text and tags."
          placeholder="All"
          options={options}
          variables
          grow
          {...bind('columns')}
        />
        {uses('body') && (
          <>
            <SelectField
              label="Message column"
              placeholder="Auto"
              options={options}
              variables
              width={17}
              {...bind('body')}
            />
            <SelectField
              label="Level column"
              placeholder="Auto"
              options={options}
              variables
              width={17}
              {...bind('level')}
            />
          </>
        )}
        <TextField label="Limit" hint="The newest rows are kept." placeholder="1000" width={10} {...bind('limit')} />
        <TextField
          label="Look back"
          hint="Starts the range this much earlier, such as 30d, for events that began before it."
          placeholder="None"
          width={12}
          {...bind('lookBack')}
        />
      </Row>
    </>
  );
}
