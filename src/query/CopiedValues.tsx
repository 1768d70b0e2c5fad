import { Button, Stack } from '@grafana/ui';

import { Band, Note, summarize } from '../fields/layout';
import { toArray } from '../source/loose';
import type { PartProps } from './props';

/** Shows what a query brought along when it was copied from a dashboard, into an alert rule or Explore. */
export function CopiedValues({ value: query, onChange, uses }: PartProps) {
  const filters = toArray(uses('adhocFilters') ? query.adhocFilters : undefined).map(
    ({ key, operator, value, values }) => `${key} ${operator} ${values?.join(', ') ?? value}`
  );
  const variables = uses('variables') && summarize(query.variables ?? {});
  return (
    <>
      {filters.length > 0 && (
        <Band>
          <Stack alignItems="center" justifyContent="space-between">
            <Note>Ad hoc filters saved with the query: {filters.join(' · ')}</Note>
            <Button variant="secondary" size="sm" onClick={() => onChange({ ...query, adhocFilters: undefined })}>
              Remove the filters
            </Button>
          </Stack>
        </Band>
      )}
      {variables && <Note>Variables saved with the query: {variables}</Note>}
    </>
  );
}
