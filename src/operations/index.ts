// The one door: the apps import nothing else from outside their own layer, but for `base/`. Work on a project goes
// through `Project`. The rest are the types of its requests and answers, pure helpers for those, and what needs no project.

export type { Adapter } from '../adapters/agents/adapter.ts';
export { REQUEST_MARK, type Request as ModRequest } from '../adapters/agents/claude/mod/protocol.ts';
export type { JsonObject } from '../adapters/agents/payload.ts';
export { ADAPTERS, AGENT_NAMES, adapterFor } from '../adapters/agents/registry.ts';
export { type Call, lastReply, type Utterance } from '../adapters/agents/turn.ts';
export { describeHead } from '../adapters/git/repository.ts';
export { showBrowserPane } from '../adapters/terminals/browser-pane.ts';
export { type Copied, copyWithProgram } from '../adapters/terminals/clipboard.ts';
export type { Ending } from '../adapters/terminals/run/foreground.ts';
export { type AgentLaunch, runWrapped, type WrapperNotice } from '../adapters/terminals/run/wrapper.ts';
export { paneOf, Tmux } from '../adapters/terminals/tmux.ts';
export { pathIn, statPath } from '../adapters/workspace/read-file.ts';
export type { Progress } from '../adapters/workspace/reading-pace.ts';
export type { BranchNode } from '../model/branch-tree.ts';
export { checkIn } from '../model/checks.ts';
export type { LogEntry } from '../model/log.ts';
export type { Party } from '../model/ownership.ts';
export { splitPath, splitRange } from '../model/references.ts';
export { asTold } from '../model/remarks.ts';
export type { ChangedFile } from '../model/renames.ts';
export type { Span } from '../model/spans.ts';
export type { TurnCommit, WorkAuthor } from '../model/work.ts';
export { type Change, isIgnoredChange } from '../store/changes.ts';
export {
  completionOf,
  foreignOf,
  fullBranchOf,
  isLocal,
  originOf,
  paragraphAt,
  promptOf,
  summaryAt,
  tagsOf,
  takenAt,
  toolOf,
} from '../store/checkpoint-facts.ts';
export { type Anchor, type Authorship, type Checkpoint, type GitHead, isReversal, MAIN } from '../store/entries.ts';
export { findPlace, newPathOf } from '../store/find-place.ts';
export { HEAD, INDEX, MERGE, STASH } from '../store/git-values.ts';
export { type CheckpointId, type ConversationId, SHORT_NAME_LENGTH, shortId, shortNameOf } from '../store/ids.ts';
export { isRecorder, markJob, runningJobs, takeUpJob } from '../store/jobs.ts';
export type { AgentProcess } from '../store/live-agents.ts';
export { findProject, projectAt, whyNotProject } from '../store/locations.ts';
export { takeLock } from '../store/lock.ts';
export { linkedPlace, storesFolder } from '../store/places.ts';
export type { Omission, Omitted } from '../store/private-files.ts';
export { recordProblem } from '../store/problems.ts';
export type { Decision, HunkKey } from '../store/review-state.ts';
export { type Snapshot, snapshotOf } from '../store/snapshot.ts';
export { pinsOf } from '../store/summary.ts';
export { type Item, isLink } from '../store/trees.ts';
export { describeLostAgent, type LostAgent } from './agents/lost-agent.ts';
export { remarkLine } from './agents/notes.ts';
export { describeRestartObstacle } from './agents/restart-words.ts';
export { launchOf } from './agents/run-agent.ts';
export { runJob, serveBisectJob, serveRewindJob } from './background.ts';
export type { Bisected, Finding, Suspect } from './bisect/bisect.ts';
export type { Run } from './bisect/run-command.ts';
export type { Verdict } from './bisect/search.ts';
export type { BisectProgress } from './bisect/trials.ts';
export { isAnyStepWaiting } from './capture/glimpses.ts';
export { type HookCall, type HookResult, handleHook, payloadTooLarge, replyOf } from './capture/hook.ts';
export { keepCommitsLater } from './capture/kept-commits.ts';
export { ResidentEngine } from './capture/resident-engine.ts';
export { recordChanges } from './capture/save.ts';
export { WatchMode } from './capture/watch-mode.ts';
export { type Context, openContext } from './core/context.ts';
export { projectMeant } from './core/project-meant.ts';
export { generatedLast, isGenerated } from './diff/generated.ts';
export {
  type ContentDiff,
  type Edit,
  ignoringSpace,
  type LineCounts,
  sumCounts,
  type TextDiff,
} from './diff/line-diff.ts';
export { readablePatch } from './diff/readable-patch.ts';
export { conversationsEverywhere, type Hit, searchEverywhere } from './everywhere.ts';
export { type TokenFinder, tokensIn } from './gate/known-tokens.ts';
export { updateHistoryLater } from './history/later.ts';
export type { BlameLine, FormerName } from './inspect/blame.ts';
export { EARLIER, EarlierConversations } from './inspect/earlier.ts';
export type { ExportRequest } from './inspect/export.ts';
export type { FileVersionList } from './inspect/file-as-it-was.ts';
export type { AgentActivity, Followed, Follower, Notice } from './inspect/follower.ts';
export type { Look } from './inspect/last-look.ts';
export { LEVELS, type Level } from './inspect/levels.ts';
export type { LogDetails } from './inspect/log-details.ts';
export type { Row, RowKind } from './inspect/rows.ts';
export { ranked, type Searchable } from './inspect/search.ts';
export type { Inspector } from './inspector.ts';
export { type ConversationReport, ConversationReports } from './overview/conversation-reports.ts';
export { goToAgent } from './overview/go-to-agent.ts';
export {
  type Activity,
  byUrgency,
  type ConversationRow,
  isLive,
  Overview,
  type ProjectRows,
} from './overview/overview.ts';
export { type Names, Project } from './project.ts';
export type { Published } from './publish/publish.ts';
export { ANSWER_LIMIT, type Answer, QUESTION, scanSettings } from './recorder/ask.ts';
export { HOOK_LIMIT, RecorderCall, SIZE_WHEN_DONE } from './recorder/call.ts';
export { awaitJobs, killRecorder, launchRecorder, startRecorder, stopRecorder } from './recorder/control.ts';
export { clearMarks, markStart } from './recorder/crash-count.ts';
export {
  buildOf,
  clearStaleReady,
  endpointOf,
  lastPulse,
  lastRecorderAt,
  type RecorderState,
  readyRecorder,
  recorderAt,
  runningRecorder,
  touchPulse,
} from './recorder/endpoint.ts';
export { addRoute, routeThisHook } from './recorder/routes.ts';
export type { Flag } from './report/flag.ts';
export {
  type CallName,
  type CheckOutcome,
  type CommandResult,
  type CommandRun,
  callNameOf,
  callOf,
  lengthKept,
  type ReadResult,
  recordedResult,
  resultInTranscript,
  type TurnCut,
} from './report/outcomes.ts';
export { NO_REPORT, type TurnReport, type TurnReports } from './report/turn-reports.ts';
export type { Since } from './review/base.ts';
export { type Hunk, type HunkedFile, hunksOf } from './review/hunks.ts';
export { keyOf } from './review/marks.ts';
export type { Decisions, Review, Reviews, Unreviewed } from './review/reviews.ts';
export type { Staged, Unstaged } from './review/stage.ts';
export type { HunkWriter } from './review/writers.ts';
export { asOneOutcome, asOnePlan, needsNoConfirmation } from './rewind/as-one.ts';
export type {
  Conflict,
  LeftReason,
  Obstacle,
  PrivateReason,
  Resumption,
} from './rewind/codes.ts';
export { DetachedRewinds } from './rewind/detached.ts';
export type { GitOutcome } from './rewind/git/apply-git.ts';
export type { GitLeft, GitMove, GitPlan } from './rewind/git/plan-git.ts';
export { reversalTitle } from './rewind/kinds/reversal.ts';
export { remarksThatHold } from './rewind/kinds/review.ts';
export { describeRef, nounOf } from './rewind/names.ts';
export {
  type AgentPlan,
  changesNothing,
  conflictsOf,
  type LeftFile,
  type Outcome,
  onlyVanished,
  type Plan,
  PlanChanged,
  type PlannedFile,
  partsOf,
} from './rewind/plan.ts';
export type { ConversationPlan } from './rewind/plan-conversation.ts';
export {
  type ExecutionOptions,
  type Halves,
  type OperationRequest,
  type RestoreRequest,
  type RestoreScope,
  type ReviewRequest,
  startsFromNow,
  withScope,
} from './rewind/request.ts';
export { checkSettings } from './setup/doctor/check-settings.ts';
export { loadDoctor } from './setup/doctor/load.ts';
export {
  applyInstall,
  applyUninstall,
  findAgents,
  type InstallChange,
  isChanged,
  isWritable,
  planInstall,
  planUninstall,
  projectsWithHooks,
} from './setup/install.ts';
export { installLauncherIfMissing, isInCache, keptPackage, mendLauncher, VERSION } from './setup/launcher.ts';
export { readStatus, type SessionStatus, type Status } from './setup/status.ts';
export type { FirstSync } from './sync/sync.ts';
export type { Forgetting } from './upkeep/forget.ts';
export {
  forgetProject,
  listProjects,
  measureProject,
  movedProjectHint,
  moveProject,
  stopAllRecorders,
  stopIdleRecorders,
  storeFolderOf,
} from './upkeep/projects.ts';
export { cleanUpLater, growthAllowed } from './upkeep/schedule.ts';
