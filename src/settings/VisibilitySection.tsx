import { binder, withEntry } from '../fields/bind';
import { EntriesField } from '../fields/EntriesField';
import { Fields } from '../fields/layout';
import { MultiField } from '../fields/pickers';
import type { Authorizations } from '../source/settings';
import { Section, type SettingsProps, width } from './Section';
import { roles } from './StoreSection';

const labels = { options: [], custom: true, placeholder: 'No labels', width };

export function VisibilitySection(props: SettingsProps) {
  const { options, onOptionsChange } = props;
  const value = options.jsonData.authorizations;
  // Grafana Enterprise's caches are shared between users, and answers now differ between them.
  const onChange = (authorizations: Authorizations) =>
    onOptionsChange({ ...options, jsonData: { ...options.jsonData, authorizations, disableGrafanaCache: true } });
  const bind = binder({ value: value ?? {}, onChange });
  const byRole = bind('roles');
  return (
    <Section
      title="Visibility labels"
      description="A datapoint, zone or feature with a visibility is shown only to those who hold the labels that it asks for."
      open={value !== undefined}
    >
      {roles.map((role) => (
        <MultiField
          key={role}
          label={`Labels of the ${role} role`}
          {...labels}
          value={byRole.value?.[role]}
          onChange={(held) => byRole.onChange(withEntry(byRole.value, role, held))}
        />
      ))}
      <MultiField
        label="Labels of alert rules"
        description="Also held by any other caller without a login."
        {...labels}
        {...bind('background')}
      />
      <Fields>
        <EntriesField
          label="Login"
          hint="A user or service account that holds labels of its own."
          width={width}
          {...bind('logins')}
        >
          {(login, entry) => <MultiField label={`Labels of ${login}`} {...labels} {...entry} />}
        </EntriesField>
      </Fields>
    </Section>
  );
}
