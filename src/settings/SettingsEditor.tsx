import { config } from '@grafana/runtime';
import { SecureSocksProxySettings } from '@grafana/ui';

import { SwitchField, TextField } from '../fields/inputs';
import { MultiField, SelectField } from '../fields/pickers';
import { isOn } from '../source/loose';
import { SecretField } from './SecretField';
import { contactPoints, Section, settingsBinder, type SettingsProps, width } from './Section';
import { StoreSection } from './StoreSection';
import { VisibilitySection } from './VisibilitySection';

const consistencies = ['LOCAL_QUORUM', 'LOCAL_ONE', 'ONE', 'TWO', 'THREE', 'QUORUM', 'EACH_QUORUM', 'ALL'];

export function SettingsEditor(props: SettingsProps) {
  return (
    <>
      <ConnectionSection {...props} />
      <AuthenticationSection {...props} />
      <StoreSection {...props} />
      <VisibilitySection {...props} />
      <AdditionalSection {...props} />
      {config.secureSocksDSProxyEnabled && <SecureSocksProxySettings {...props} />}
    </>
  );
}

function ConnectionSection(props: SettingsProps) {
  const { options, onOptionsChange } = props;
  const bind = settingsBinder(props);
  return (
    <Section title="Connection" description="Only the contact points are required.">
      <TextField
        label="Contact points"
        description="One or more nodes as host or host:port, separated by commas."
        placeholder="cassandra-1:9042, cassandra-2:9042"
        width={width}
        value={contactPoints(options).join(', ')}
        // Grafana refuses to save a url that lists several nodes.
        onChange={(text) =>
          onOptionsChange({
            ...options,
            url: '',
            jsonData: { ...options.jsonData, hosts: text?.match(/[^,;\s]+/g) ?? undefined },
          })
        }
      />
      <TextField
        label="Default keyspace"
        description="For tables that a query names without one."
        width={width}
        {...bind('keyspace')}
      />
    </Section>
  );
}

function AuthenticationSection(props: SettingsProps) {
  const { options, onOptionsChange } = props;
  const bind = settingsBinder(props);
  const { tls, useCustomTLS, allowInsecureTLS } = options.jsonData;
  return (
    <Section title="Authentication" description="Leave the user empty if the cluster asks for no login.">
      <TextField
        label="User"
        width={width}
        value={options.jsonData.user ?? options.user}
        onChange={(user) => onOptionsChange({ ...options, user: '', jsonData: { ...options.jsonData, user } })}
      />
      <SecretField {...props} name="password" label="Password" />
      <SwitchField
        label="TLS"
        description="Encrypt the connections to Cassandra."
        byDefault={isOn(useCustomTLS)}
        {...bind('tls')}
      />
      {isOn(tls ?? useCustomTLS) && (
        <>
          <SecretField
            {...props}
            name="tlsCACert"
            label="CA certificate"
            description="Needed unless the system trusts the nodes' certificates."
            pem="-----BEGIN CERTIFICATE-----"
          />
          <TextField
            label="Server name"
            description="The name in the nodes' certificates, if it is not their address."
            width={width}
            {...bind('serverName')}
          />
          <SecretField
            {...props}
            name="tlsClientCert"
            label="Client certificate"
            description="For a cluster that asks clients for one."
            pem="-----BEGIN CERTIFICATE-----"
          />
          <SecretField {...props} name="tlsClientKey" label="Client key" pem="-----BEGIN PRIVATE KEY-----" />
          <SwitchField
            label="Skip verification"
            description="Accept any certificate. Anyone on the network path can then pose as the cluster."
            byDefault={isOn(useCustomTLS) && isOn(allowInsecureTLS)}
            {...bind('tlsSkipVerify')}
          />
        </>
      )}
    </Section>
  );
}

function AdditionalSection(props: SettingsProps) {
  const bind = settingsBinder(props);
  return (
    <Section title="Additional settings" description="Routing, limits and restrictions." open={false}>
      <SelectField
        label="Consistency"
        description="For every read and write."
        placeholder="LOCAL_QUORUM"
        options={consistencies}
        width={width}
        {...bind('consistency')}
      />
      <TextField
        label="Local data center"
        description="By default, that of the contact point which answers."
        width={width}
        {...bind('localDatacenter')}
      />
      <SwitchField
        label="Discover nodes"
        description="Turn this off behind NAT or a port forward, to use the contact points alone."
        byDefault
        {...bind('discoverHosts')}
      />
      <MultiField
        label="Allowed authenticators"
        description="Java classes that may be sent the password, such as an LDAP authenticator."
        options={[]}
        custom
        width={width}
        {...bind('allowedAuthenticators')}
      />
      <MultiField
        label="Allowed keyspaces"
        description="If any are listed, CQL and table queries can read no others."
        placeholder="All"
        options={[]}
        custom
        width={width}
        {...bind('allowedKeyspaces')}
      />
      <TextField
        label="Query timeout"
        description="For one whole query."
        placeholder="30s"
        width={width}
        {...bind('queryTimeout')}
      />
      <TextField
        label="Row limit"
        description="The most points or rows in one answer."
        placeholder="1000000"
        width={width}
        {...bind('maxRows')}
      />
      <TextField
        label="Series limit"
        description="The most series in one answer."
        placeholder="2000"
        width={width}
        {...bind('maxSeries')}
      />
      <TextField
        label="Cache size"
        description="The memory for settled rows of your own tables, or off."
        placeholder="256MiB"
        width={width}
        {...bind('cacheSize')}
      />
    </Section>
  );
}
