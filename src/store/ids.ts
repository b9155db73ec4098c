// The ids of checkpoints, sessions and conversations. Each is a type of its own, so that one cannot stand in for another.

import * as z from 'zod/mini';
import type { Branded } from '../base/brand.ts';
import { isObjectId, type ObjectId } from './object-id.ts';

/** A ULID. */
export type CheckpointId = Branded<'checkpoint'>;
/** The agent's own name for one of its sessions. */
export type SessionId = Branded<'session'>;
/** The id of a conversation's first session. */
export type ConversationId = Branded<'conversation'>;

export const isCheckpointId = (value: unknown): value is CheckpointId =>
  typeof value === 'string' && /^[0-9A-Z]{26}$/.test(value);

/** Brands a string as a session id. Use it only where an id comes in from an agent, or is made for one. */
export const sessionId = (text: string): SessionId => text as SessionId;

export const conversationStartedBy = (session: SessionId): ConversationId => session as string as ConversationId;

/** The session that began a conversation, and gave it its id. */
export const firstSessionOf = (conversation: ConversationId): SessionId => conversation as string as SessionId;

export const shortId = (id: CheckpointId): string => id.slice(-7);

const isText = (value: unknown): boolean => typeof value === 'string';

// Schemas for the ids in saved state.
export const CHECKPOINT_ID = z.custom<CheckpointId>(isCheckpointId);
export const OBJECT_ID = z.custom<ObjectId>(isObjectId);
export const SESSION_ID = z.custom<SessionId>(isText);
export const CONVERSATION_ID = z.custom<ConversationId>(isText);

export const SHORT_NAME_LENGTH = 4;

/**
 * A conversation's short name, wherever it is shown. It is the end of the id, so it does not depend on how much of the
 * journal has been read. The start would not do, because some agents' ids begin with the time.
 */
export const shortNameOf = (conversation: ConversationId): string => conversation.slice(-SHORT_NAME_LENGTH);
