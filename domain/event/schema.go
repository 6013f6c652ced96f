package event

// LatestSchema is the highest Schema of any event that this release reads. Schemas are numbered across all types,
// so that one number tells whether a later release has written to a log.
const LatestSchema = 1
