-- +goose Up
-- One row for each signed request, until its time has passed. The id is a keyed digest of client and nonce.
create table countersign.nonces (
    id      uuid primary key,
    expires timestamptz not null
);
create index on countersign.nonces (expires);
