/** Set only for the runs that update tests to a change that was meant. The hooks in runtime/runners read it too. */
export const updateVariable = 'CLOSED_LOOP_UPDATE';

/** With `values`, a failure prints what it compared whole. With `snapshots`, the runner stores what it gets. */
export type Updating = 'values' | 'snapshots';

export function storesSnapshots(env: NodeJS.ProcessEnv): boolean {
  return env[updateVariable] === 'snapshots';
}
