import { Button, Text } from '@grafana/ui';
import { useCallback, useState } from 'react';

import { useLoaded } from '../fields/async';
import { EntriesField } from '../fields/EntriesField';
import { TextField } from '../fields/inputs';
import { Fields, Note, Problem } from '../fields/layout';
import { MultiField, searchIn } from '../fields/pickers';
import { SelectorFields } from '../query/SelectorFields';
import type { Scalar } from '../source/loose';
import { hasSelector, type Selectors } from '../source/query';
import type { Datapoint } from '../source/resources';
import { saveEdits } from './changes';
import { DatapointField, datapointLabels, type PlainField, plainFields } from './DatapointFields';
import { Dialog, Footer } from './Dialog';
import type { DialogProps } from './EditDialog';
import { counted } from './receipt';
import { useSaving } from './saving';

const shownNames = 8;

function stepOf(field: string, value?: Scalar | null): string {
  return value === undefined || value === null ? `clears ${field}` : `sets ${field} to ${value}`;
}

/** Gives every datapoint that some selectors choose the same values. */
export function BulkDialog({ source, initial, onChanged, onDismiss }: DialogProps & { initial: Selectors }) {
  const [where, setWhere] = useState(initial);
  const [fields, setFields] = useState<PlainField[]>([]);
  const [draft, setDraft] = useState<Datapoint>({ name: '' });
  const [tags, setTags] = useState<Record<string, string>>();
  const [removed, setRemoved] = useState<string[]>();
  const tagKeys = searchIn(() => source.list({ of: 'tagKeys' }));
  const list = useCallback(
    async () => (hasSelector(where) ? source.list({ ...where, of: 'datapoints' }) : []),
    [source, where]
  );
  const { value: names, error, reload } = useLoaded(list);
  const saving = useSaving('The change failed', datapointLabels, async (ask) => {
    const tagEdits = { ...Object.fromEntries((removed ?? []).map((tag) => [tag, null])), ...tags };
    const edits = {
      ...Object.fromEntries(fields.map((field) => [field, draft[field]])),
      ...(removed || tags ? { tags: tagEdits } : {}),
    };
    const steps = [
      ...fields.map((field) => stepOf(datapointLabels[field], draft[field])),
      ...Object.entries(tagEdits).map(([tag, value]) => stepOf(`the tag ${tag}`, value)),
    ];
    const { length } = await list();
    if (length === 0 || steps.length === 0) {
      throw new Error(length === 0 ? 'No datapoint is chosen.' : 'Choose what to change.');
    }
    ask(`This ${steps.join(', and ')} in ${counted(length, 'datapoints')}.`, `Change ${counted(length, 'datapoints')}`);
    await saveEdits(source.resources, edits, ask, (set, force) => source.resources.changeDatapoints(where, set, force));
    onChanged();
  });
  return (
    <Dialog title="Edit many datapoints" onDismiss={onDismiss}>
      <Fields>
        <SelectorFields source={source} value={where} onChange={setWhere} variables={false} />
      </Fields>
      <Problem title="The datapoints could not be listed" error={error} onRetry={reload} />
      <Text element="p" color="secondary" variant="bodySmall" truncate>
        {names
          ? [`${counted(names.length, 'datapoints')} chosen`, ...names.slice(0, shownNames)].join(' · ')
          : 'Looking…'}
      </Text>
      <MultiField
        label="Fields to change"
        options={plainFields.map((value) => ({ value, label: datapointLabels[value] }))}
        width={120}
        value={fields}
        onChange={(chosen = []) => setFields(plainFields.filter((field) => chosen.includes(field)))}
      />
      <Fields>
        {fields.map((field) => (
          <DatapointField
            key={field}
            source={source}
            field={field}
            label={`New ${datapointLabels[field].toLowerCase()}`}
            value={draft}
            onChange={setDraft}
          />
        ))}
      </Fields>
      {fields.length > 0 && <Note>A field that is left empty is cleared.</Note>}
      <Fields>
        <MultiField label="Tags to remove" placeholder="None" options={tagKeys} value={removed} onChange={setRemoved} />
        <EntriesField
          label="Tag to set"
          hint="Other tags stay as they are."
          options={tagKeys}
          value={tags}
          onChange={setTags}
        >
          {(tag, entry) => <TextField label={`New ${tag}`} {...entry} />}
        </EntriesField>
      </Fields>
      <Footer message={saving.message}>
        <Button variant="secondary" onClick={onDismiss}>
          Cancel
        </Button>
        <Button disabled={saving.busy} onClick={saving.save}>
          Save
        </Button>
      </Footer>
    </Dialog>
  );
}
