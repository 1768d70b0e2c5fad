import { SecretInput, SecretTextArea } from '@grafana/ui';
import type { FormEvent } from 'react';

import { Labelled, type LabelProps } from '../fields/Labelled';
import type { Secrets } from '../source/settings';
import { type SettingsProps, width } from './Section';

interface Props extends SettingsProps, LabelProps {
  name: keyof Secrets;
  /** The first line of the PEM text, for a secret that is one. */
  pem?: string;
}

/** A saved secret never returns to the browser, and stays as it is until it is reset. */
export function SecretField({ name, pem, options, onOptionsChange, ...label }: Props) {
  const set = (secret: string) =>
    onOptionsChange({
      ...options,
      secureJsonFields: { ...options.secureJsonFields, [name]: false },
      secureJsonData: { ...options.secureJsonData, [name]: secret },
    });
  const input = {
    isConfigured: Boolean(options.secureJsonFields[name]),
    value: options.secureJsonData?.[name] ?? '',
    onChange: (event: FormEvent<HTMLInputElement | HTMLTextAreaElement>) => set(event.currentTarget.value),
    onReset: () => set(''),
  };
  return (
    <Labelled {...label} width={width}>
      {(id) =>
        pem ? (
          <SecretTextArea {...input} id={id} placeholder={pem} rows={4} grow />
        ) : (
          <SecretInput {...input} id={id} width={input.isConfigured ? width - 10 : width} autoComplete="new-password" />
        )
      }
    </Labelled>
  );
}
