import { binder, type Editing } from '../fields/bind';
import { EntriesField } from '../fields/EntriesField';
import { TextField } from '../fields/inputs';
import { Fields } from '../fields/layout';
import { searchIn } from '../fields/pickers';
import type { Zone } from '../source/resources';
import { type DialogProps, EditDialog } from './EditDialog';

const labels = { name: 'Zone', description: 'Description', visibility: 'Visibility', attributes: 'Attribute' };

export function ZoneDialog(props: DialogProps) {
  const { source } = props;
  const { resources } = source;
  return (
    <EditDialog<Zone>
      {...props}
      noun="Zone"
      labels={labels}
      names={searchIn(() => source.list({ of: 'zones' }))}
      load={resources.zone}
      save={resources.saveZone}
      deletions={(name) => [
        {
          title: 'Delete zone',
          body: `This removes the description, attributes and visibility of ${name}. Its datapoints stay.`,
          run: () => resources.deleteZone(name),
        },
      ]}
    >
      {(draft) => <ZoneFields key={draft.value.name} {...draft} />}
    </EditDialog>
  );
}

/** Expressions compute with attributes, so a plain number is saved as one. 007 stays text. */
function attributeOf(text?: string) {
  return text && /^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(text) ? Number(text) : text;
}

function ZoneFields(props: Editing<Zone>) {
  const bind = binder(props);
  return (
    <>
      <Fields>
        <TextField label={labels.description} width={30} grow {...bind('description')} />
        <TextField
          label={labels.visibility}
          hint="The labels that a user must hold to see anything in this zone or below it, such as ops & (eu | us)."
          placeholder="Everyone"
          width={28}
          {...bind('visibility')}
        />
      </Fields>
      <Fields>
        <EntriesField
          label={labels.attributes}
          hint="Such as area, which a query's steps can use as zone.area."
          {...bind('attributes')}
        >
          {(key, { value, onChange }) => (
            <TextField
              label={key}
              value={typeof value === 'string' ? value : JSON.stringify(value)}
              onChange={(text) => onChange(attributeOf(text))}
            />
          )}
        </EntriesField>
      </Fields>
    </>
  );
}
