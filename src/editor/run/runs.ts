import * as vscode from 'vscode';
import type { JobEvent, JobFront } from '../../worker/messages.js';
import { UserError } from '../../workspace/user-error.js';
import { setKey } from '../context-keys.js';
import { Documents } from '../documents.js';
import { showLog, type Notification } from '../notification.js';
import { inert } from '../plain-text.js';
import { withProgress } from '../progress.js';
import { withCommands } from '../remedies.js';
import { RowView } from '../rows.js';
import type { Start } from '../settings.js';
import type { TestCommands } from '../test-commands.js';
import type { Marks } from './marks.js';
import { chooseTargets, confirmPermission } from './questions.js';
import { runRows } from './run-rows.js';
import { RunState } from './run-state.js';

/** The view counts whole seconds. */
const clockTickMs = 1000;
const eventsWithRows: JobEvent['kind'][] = ['command', 'notice', 'targets', 'diagnosis', 'suspects', 'attempt'];

/** The one run at a time that uses a sandbox: its progress, its log and its view. */
export class Runs {
  readonly documents = new Documents('closed-loop-attempt');
  readonly view: RowView;
  /** The current run, or the latest. */
  state?: RunState;
  private active?: { cancel: AbortController; stopSearch: AbortController; ended: Promise<void> };
  readonly subscriptions: vscode.Disposable[] = [
    vscode.workspace.registerTextDocumentContentProvider(this.documents.scheme, this.documents),
    // Before a run, the view has the active folder's test command.
    vscode.window.onDidChangeActiveTextEditor(() => this.state || this.view.redraw()),
    vscode.workspace.onDidChangeConfiguration(() => this.state || this.view.redraw()),
    new vscode.Disposable(() => this.cancel()),
  ];

  constructor(
    private readonly log: vscode.LogOutputChannel,
    testCommands: TestCommands,
    private readonly marks: Marks,
  ) {
    this.view = new RowView('closedLoop.run', () => runRows(this.state, testCommands));
    this.subscriptions.push(this.view);
  }

  requireIdle(): void {
    if (this.active) throw new UserError('A run is in progress. Wait for it, or cancel it.', 'busy');
  }

  /** What `work` gives also tells the view how the run ended. */
  run<T extends Pick<RunState, 'status' | 'confinement'>>(
    start: Start,
    work: (front: JobFront) => Promise<T>,
  ): Promise<T> {
    this.requireIdle();
    const state = new RunState(start);
    this.state = state;
    this.marks.beginRun(start.folder);
    return withProgress('Closed Loop', async ({ cancel, show }) => {
      const stopSearch = new AbortController();
      let end = (): void => undefined;
      this.active = { cancel, stopSearch, ended: new Promise((resolve) => (end = resolve)) };
      setKey('running', true);
      const draw = (): void => {
        show(`${state.activity} · ${state.cost}`);
        // One line while the run lasts, so that the rows below it stay still.
        this.view.view.message = `Running: ${state.cost}`;
      };
      const clock = setInterval(draw, clockTickMs);
      cancel.signal.addEventListener('abort', () => (state.status = 'Cancelling'));
      draw();
      this.view.redraw();
      try {
        await this.documents.clear();
        const ended = await work({
          cancel: cancel.signal,
          stopSearch: stopSearch.signal,
          report: (event) => {
            state.record(event);
            this.write(event);
            if (event.kind === 'diagnosis') this.marks.show(event.diagnosis);
            if (event.kind === 'attempt' && event.attempt.result === 'passed') setKey('hasPassed', true);
            if (eventsWithRows.includes(event.kind)) this.view.redraw();
            else if (event.kind !== 'log') draw();
          },
          chooseTargets: async (red) => {
            // Kept, so that a retest or another try does not ask again.
            start.tests = await chooseTargets(red, cancel.signal);
            return start.tests;
          },
          confirm: (question) => confirmPermission(question, cancel),
        });
        Object.assign(state, { status: ended.status, confinement: ended.confinement });
        return ended;
      } catch (error) {
        state.status = 'Could not run.';
        throw error;
      } finally {
        await this.marks.endRun();
        clearInterval(clock);
        this.active = undefined;
        setKey('running', false);
        setKey('hasPassed', false);
        this.view.view.message = inert(`${state.status} (${state.cost})`);
        this.view.redraw();
        end();
      }
    });
  }

  /** Gives the view a row for each button of the latest run's notification, and passes that on. */
  withNextSteps(closing: Notification | undefined): Notification | undefined {
    if (this.state && !this.active) this.state.nextSteps = closing?.buttons.filter((each) => each !== showLog) ?? [];
    this.view.redraw();
    return closing;
  }

  /** Takes a run that has ended off the view. */
  forget(): void {
    if (this.active) return;
    this.state = undefined;
    this.view.view.message = undefined;
    this.view.redraw();
  }

  cancel(): void {
    this.active?.cancel.abort();
  }

  /** A run that has been cancelled takes a moment to remove its sandbox, and no other can start before. */
  async whenCancelEnds(): Promise<void> {
    if (this.active?.cancel.signal.aborted) await this.active.ended;
  }

  stopSearch(): void {
    this.active?.stopSearch.abort();
  }

  private write(event: JobEvent): void {
    if (event.kind === 'phase' || event.kind === 'progress') this.log.info(event.message);
    else if (event.kind === 'command') this.log.info(`Test command: ${event.command}`);
    else if (event.kind === 'diagnosis') this.log.info(event.diagnosis.summary);
    else if (event.kind === 'notice') this.log.warn(withCommands(event));
    else if (event.kind === 'log')
      this.log[event.topic === 'fault' ? 'error' : 'info'](`${event.topic}:\n${event.text}`);
    else if (event.kind === 'attempt') {
      const { number, proposer, result, detail } = event.attempt;
      this.log.info(`Attempt ${number} (${proposer}): ${result}. ${detail}`);
    }
  }
}
