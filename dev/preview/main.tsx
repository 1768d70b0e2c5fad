// The built plugin's editors, and the provisioned dashboards drawn with @grafana/ui.
// The address chooses what it shows: dashboard=<uid>, datapoint=<name>, page=query, page=rule or page=settings; and from, to, theme and source.
import './main.css';

import { CoreApp, createTheme, type DataSourceSettings, ThemeContext } from '@grafana/data';
import { config } from '@grafana/runtime';
import { GlobalStyles, LinkButton, PortalContainer, Stack, Tab, Text } from '@grafana/ui';
import { version } from 'react';
import { createRoot } from 'react-dom/client';

import { call } from './api';
import { DashboardPage } from './DashboardPage';
import { type Dashboard, scratchDashboard } from './model';
import { assets, loadPlugin } from './plugin';
import { SettingsPage } from './SettingsPage';

const address = new URLSearchParams(location.search);
const uid = address.get('source') ?? 'zerorow';
const mode = address.get('theme') === 'light' ? 'light' : 'dark';
const theme = createTheme({ colors: { mode } });
config.theme2 = theme;

const [plugin, dashboards] = await Promise.all([
  loadPlugin(uid),
  call<Array<{ uid: string; title: string }>>('GET', '/api/search'),
]);
const datapoint = address.get('datapoint');
const dashboard = address.get('dashboard') ?? (address.has('page') || datapoint ? undefined : dashboards[0]?.uid);
const page = dashboard ?? datapoint ?? address.get('page') ?? 'query';

async function content() {
  if (address.get('page') === 'settings') {
    return (
      <SettingsPage plugin={plugin} initial={await call<DataSourceSettings>('GET', `/api/datasources/uid/${uid}`)} />
    );
  }
  const model = dashboard
    ? (await call<{ dashboard: Dashboard }>('GET', `/api/dashboards/uid/${dashboard}`)).dashboard
    : scratchDashboard(datapoint);
  const time = { from: address.get('from') ?? model.time.from, to: address.get('to') ?? model.time.to };
  return (
    <DashboardPage
      plugin={plugin}
      initial={{ ...model, time }}
      app={page === 'rule' ? CoreApp.UnifiedAlerting : CoreApp.PanelEditor}
      editing={dashboard || datapoint ? undefined : { of: 'panel', index: 0 }}
    />
  );
}

function tab(label: string, key: string, value: string) {
  return (
    <Tab
      key={value}
      label={label}
      active={page === value}
      href={`?${new URLSearchParams({ [key]: value, source: uid, theme: mode }).toString()}`}
    />
  );
}

const other = mode === 'dark' ? 'light' : 'dark';

createRoot(document.getElementById('root') as Element).render(
  <ThemeContext.Provider value={theme}>
    <GlobalStyles />
    <Stack direction="column">
      <Stack alignItems="center" wrap="wrap">
        <img src={`${assets}/img/logo.svg`} alt="" width={28} />
        <Text element="h1" variant="h4" title={`React ${version}`}>
          Zero Row preview
        </Text>
        <div role="tablist" className="tabs">
          {dashboards.map((shown) => tab(shown.title, 'dashboard', shown.uid))}
          {tab('New query', 'page', 'query')}
          {tab('Settings', 'page', 'settings')}
        </div>
        <span style={{ flexGrow: 1 }} />
        <LinkButton
          variant="secondary"
          fill="text"
          size="sm"
          href={`?${new URLSearchParams({ ...Object.fromEntries(address), theme: other }).toString()}`}
        >
          Use the {other} theme
        </LinkButton>
      </Stack>
      {await content()}
    </Stack>
    <PortalContainer />
  </ThemeContext.Provider>
);
