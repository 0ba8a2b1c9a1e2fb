export const checkNames = [
  'git_clean',
  'task_state',
  'commits',
  'files',
  'tests',
  'test_integrity',
  'goal',
  'outcome',
  'category',
  'details',
  'verification',
  'persisted_learning',
  'next_action',
] as const;
export type CheckName = (typeof checkNames)[number];

export const fieldNames = ['goal', 'outcome', 'category', 'work', 'verification', 'learning', 'next'] as const;
export type FieldName = (typeof fieldNames)[number];
