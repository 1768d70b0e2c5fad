import type { BackendSrvRequest, FetchResponse } from '@grafana/runtime';
import { lastValueFrom, type Observable, switchMap } from 'rxjs';
import { fromFetch } from 'rxjs/fetch';

/** Calls the host as Grafana's BackendSrv calls its server: a refusal is an error with a status and data. */
export function send<T>(config: BackendSrvRequest): Observable<FetchResponse<T>> {
  const { url, method, headers } = config;
  const sent: unknown = config.data;
  return fromFetch(url, {
    method,
    headers: { 'Content-Type': 'application/json', ...headers },
    body: sent instanceof Blob ? sent : JSON.stringify(sent),
  }).pipe(
    switchMap(async (response) => {
      const { status, statusText, ok, redirected, type } = response;
      const data = parse(await response.text()) as T;
      const answer = { config, url, status, statusText, ok, redirected, type, headers: response.headers, data };
      if (!ok) {
        throw Object.assign(new Error(statusText), answer);
      }
      return answer;
    })
  );
}

/** A proxy's refusal is no JSON. */
function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return { message: text };
  }
}

export async function call<T>(method: string, url: string, data?: object): Promise<T> {
  return (await lastValueFrom(send<T>({ method, url, data }))).data;
}
