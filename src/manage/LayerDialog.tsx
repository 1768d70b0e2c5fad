import { binder, type Editing } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Fields, Folded, summarize } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import type { Layer, Resources } from '../source/resources';
import { type DialogProps, EditDialog } from './EditDialog';

const labels = {
  name: 'Layer',
  track: 'Track property',
  retention: 'Retention',
  indexes: 'Indexes',
  timeBin: 'Time bin',
  level: 'Level',
  compaction: 'Compaction',
  serverFunctions: 'Server functions',
};

export function LayerDialog({ onDeleted, ...props }: DialogProps & { onDeleted: (name: string) => void }) {
  const { source } = props;
  const { resources } = source;
  return (
    <EditDialog<Layer>
      {...props}
      noun="Layer"
      labels={labels}
      names={searchIn(() => source.list({ of: 'layers' }))}
      load={resources.layer}
      save={resources.saveLayer}
      deletions={(name, saved) =>
        saved
          ? [
              {
                title: 'Delete layer',
                body: `This removes ${name} with all its features.`,
                run: () => resources.deleteLayer(name).then(() => onDeleted(name)),
              },
            ]
          : []
      }
    >
      {(draft) => <LayerFields key={draft.value.name} resources={resources} {...draft} />}
    </EditDialog>
  );
}

function LayerFields({ resources, ...props }: Editing<Layer> & { resources: Resources }) {
  const { name, timeBin, level, compaction, serverFunctions } = props.value;
  const bind = binder(props);
  const properties = searchIn(() => resources.properties(name));
  return (
    <>
      <Fields>
        <SelectField
          label={labels.track}
          hint="Tells vehicles apart. The newest position of each is kept ready, whichever fix arrives last."
          placeholder="None"
          options={properties}
          custom
          width={22}
          {...bind('track')}
        />
        <TextField
          label={labels.retention}
          hint="Features older than this are removed. Such as 400d."
          placeholder="For ever"
          {...bind('retention')}
        />
        <MultiField
          label={labels.indexes}
          hint="Up to five properties that filters often name."
          placeholder="None"
          options={properties}
          custom
          grow
          {...bind('indexes')}
        />
      </Fields>
      <Folded
        title="Storage"
        summary={summarize({
          [labels.timeBin]: timeBin,
          [labels.level]: level,
          [labels.compaction]: compaction,
          [labels.serverFunctions]: serverFunctions,
        })}
      >
        <Fields>
          <SelectField
            label={labels.timeBin}
            hint="The stretch of time in one partition. Fixed once there are features."
            placeholder="week"
            options={['none', 'day', 'week', 'month', 'year']}
            width={15}
            {...bind('timeBin')}
          />
          <TextField
            label={labels.level}
            hint="The size of a partition's cell: 6 is about 145 km, and each level more is smaller. Fixed once there are features."
            placeholder="6"
            width={10}
            {...bind('level')}
          />
          <SelectField
            label={labels.compaction}
            placeholder="leveled"
            options={['leveled', 'timeWindow']}
            {...bind('compaction')}
          />
          <SwitchField
            label={labels.serverFunctions}
            hint="Tests polygons and sums inside Cassandra, which must allow user-defined functions."
            {...bind('serverFunctions')}
          />
        </Fields>
      </Folded>
    </>
  );
}
