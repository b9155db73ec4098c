import { Refusal } from '../../../base/errors.ts';
import { count } from '../../../base/text.ts';
import {
  addRoute,
  awaitJobs,
  Project,
  projectAt,
  projectMeant,
  runningRecorder,
  startRecorder,
  stopAllRecorders,
  stopRecorder,
} from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';

export const start: CommandSpec<{ watch?: boolean; foreground?: boolean }> = {
  usage: 'start',
  summary: "Start this project's recorder",
  details:
    'Hooks do this by themselves. With --watch it needs none, so it serves any agent or editor, and runs until `stop`.',
  examples: ['start --watch'],
  options(command) {
    command
      .option('--watch', 'also take a checkpoint of every change that has settled')
      .option('--foreground', 'run here, until Ctrl-c');
  },
  async run({ host, out, options }) {
    const project = Project.openOrCreate(host);
    const root = project.root;
    const watching = options.watch === true;
    if (!project.config.enabled)
      throw new Refusal(
        'turned-off',
        'Recording is off for this project.',
        'Run `rewind-tui config set enabled true` first.',
      );
    if (project.names().checkpoints === 0) {
      await out.withProgress('First snapshot', (onProgress) => project.takeFirstSnapshot(onProgress));
    }
    addRoute(host, root, root);
    const report = (verb: string, pid: number, isWatching: boolean) =>
      options.json
        ? out.json({ pid, watching: isWatching })
        : out.print([`The recorder ${verb} as process ${pid}${isWatching ? ', and is watching for changes' : ''}.`]);
    const running = runningRecorder(host, root);
    const isSuitable =
      running && !options.foreground && running.packageRoot === host.packageRoot && (running.watching || !watching);
    if (isSuitable) return report('is already running', running.pid, running.watching);
    await stopRecorder(host, root);
    if (!options.foreground) return report('has started', (await startRecorder(host, root, watching)).pid, watching);
    const { runRecorderFor } = await import('../../recorder/run-recorder.ts');
    if (!(await runRecorderFor(host, watching, () => report('is running', process.pid, watching)))) {
      throw new Refusal(
        'in-use',
        'Another recorder holds this project.',
        'Run `rewind-tui stop` first. One that ran in another container is waited for until ten minutes after its start.',
      );
    }
    process.exit(0);
  },
};

export const stop: CommandSpec<{ all?: boolean }> = {
  usage: 'stop',
  summary: "Stop this project's recorder",
  details:
    'It returns once the background jobs have finished too. The next hook starts one again, unless recorder.enabled is false. That one does not watch.',
  examples: ['stop'],
  options: (command) => void command.option('--all', 'those of every project, from any folder'),
  async run({ host, out, options }) {
    if (options.all) {
      const pids = await stopAllRecorders(host);
      return options.json ? out.json({ stopped: pids }) : out.print([`Stopped ${count(pids.length, 'recorder')}.`]);
    }
    const root = projectMeant(host) ?? projectAt(host, host.cwd);
    const stopped = await stopRecorder(host, root);
    await awaitJobs(host, root);
    if (options.json) out.json({ stopped: stopped?.pid ?? null });
    else out.print([stopped ? `Stopped the recorder, process ${stopped.pid}.` : 'No recorder is running here.']);
  },
};
