import { dateTimeFormat, type TimeRange } from '@grafana/data';

import { searchDatapoints } from '../query/SelectorFields';
import type { Datapoint } from '../source/resources';
import { DatapointFields, datapointLabels } from './DatapointFields';
import type { Deletion } from './DeleteForm';
import { type DialogProps, EditDialog } from './EditDialog';

interface Props extends DialogProps {
  range?: TimeRange;
  timezone: string;
  onRenamed: (from: string, to: string) => void;
}

export function DatapointDialog({ range, timezone, onRenamed, ...props }: Props) {
  const { source } = props;
  const { resources } = source;
  const deletions = (name: string, saved?: Datapoint): Deletion[] => {
    const whole = {
      title: 'Delete datapoint',
      body: `This removes ${name} with all its readings.`,
      run: () => resources.deleteDatapoint(name),
    };
    if (!range || !saved || saved.formula) {
      return [whole];
    }
    const [start, end] = [range.from, range.to].map((time) => dateTimeFormat(time, { timeZone: timezone }));
    const readings = {
      title: 'Delete readings in range',
      body: `This removes the readings of ${name} from ${start} to ${end} (${timezone}), both ends included.`,
      run: () => resources.deleteReadings(name, range.from.valueOf(), range.to.valueOf()),
    };
    return [whole, readings];
  };
  return (
    <EditDialog<Datapoint>
      {...props}
      noun="Datapoint"
      labels={datapointLabels}
      names={searchDatapoints(source)}
      load={resources.datapoint}
      save={resources.saveDatapoint}
      rename={(from, to) => resources.renameDatapoint(from, to).then(() => onRenamed(from, to))}
      deletions={deletions}
    >
      {(draft) => <DatapointFields key={draft.value.name} source={source} {...draft} />}
    </EditDialog>
  );
}
