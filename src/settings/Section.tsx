import type { DataSourcePluginOptionsEditorProps } from '@grafana/data';
import { Box, CollapsableSection, Divider, Stack, Text } from '@grafana/ui';
import type { PropsWithChildren } from 'react';

import { binder } from '../fields/bind';
import { toList } from '../source/loose';
import type { Secrets, Settings } from '../source/settings';

export type SettingsProps = DataSourcePluginOptionsEditorProps<Settings, Secrets>;

/** Every setting's field is this wide. */
export const width = 60;

export function settingsBinder({ options, onOptionsChange }: SettingsProps) {
  return binder({ value: options.jsonData, onChange: (jsonData) => onOptionsChange({ ...options, jsonData }) });
}

export function contactPoints({ url, jsonData }: SettingsProps['options']): string[] {
  const hosts = toList(jsonData.hosts).filter(Boolean);
  return hosts.length > 0 ? hosts : toList(url || undefined);
}

interface Props extends PropsWithChildren {
  title: string;
  description: string;
  /** Makes the section one that folds, and says whether it starts open. */
  open?: boolean;
}

export function Section({ title, description, open, children }: Props) {
  const heading = <Text element="h3">{title}</Text>;
  const body = (
    <Stack direction="column" gap={2}>
      <Text color="secondary">{description}</Text>
      {children}
    </Stack>
  );
  return (
    <Box element="section" maxWidth={90} aria-label={title}>
      {open === undefined ? (
        <Stack direction="column">
          {heading}
          {body}
        </Stack>
      ) : (
        <CollapsableSection label={heading} isOpen={open}>
          {body}
        </CollapsableSection>
      )}
      <Divider spacing={3} />
    </Box>
  );
}
