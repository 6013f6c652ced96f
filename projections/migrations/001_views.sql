-- +goose Up
-- One row for each stream's part in a trace. A command has one trace, so its row also serves the lists of commands.
create table countersign.activity (
    at            timestamptz not null,
    position      bigint not null,
    last_position bigint not null,
    trace         uuid not null,
    stream        uuid not null,
    subject       uuid not null,
    user_ref      uuid not null,
    tenant        text not null,
    client        text not null,
    device        text not null,
    type          text not null,
    tool          text not null,
    state         text not null,
    workspace     text not null,
    agent         text not null,
    primary key (trace, stream)
);
create index on countersign.activity (tenant, at);
create index on countersign.activity (subject, at);
create index on countersign.activity (device, at) where device <> '';
create index on countersign.activity (state, tenant, at) where state not in ('', 'SUCCEEDED', 'COMPLETED');
create index on countersign.activity (tenant, at) where split_part(type, '.', 1) in ('security', 'access', 'erasure', 'legal_hold');

-- When each aggregate next needs attention.
create table countersign.deadlines (
    stream uuid primary key,
    due    timestamptz not null,
    kind   text not null,
    -- When somebody last read or polled a running turn through a node other than its own.
    watched timestamptz
);
create index on countersign.deadlines (due);
