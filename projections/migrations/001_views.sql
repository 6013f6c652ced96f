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
-- Each of these serves one walk in walk.go. Its condition keeps any other query from taking it, whatever the statistics.
create index activity_of_subject on countersign.activity (subject, at, position);
create index activity_of_tenant on countersign.activity (tenant, at, position) where position > 0;
create index activity_of_commands on countersign.activity (tenant, at, position) where type = 'command.prepared';
create index activity_of_device on countersign.activity (tenant, device, at, position) where device <> '';
create index activity_of_tool on countersign.activity (tenant, tool, at, position) where tool <> '';
create index activity_of_agent on countersign.activity (tenant, agent, at, position) where agent <> '';
create index activity_of_state on countersign.activity (state, tenant, at, position) where state not in ('', 'SUCCEEDED');
create index activity_of_security on countersign.activity (tenant, at, position)
    where split_part(type, '.', 1) in ('security', 'access', 'erasure', 'legal_hold');
-- The same rows as the last, in words that the planner cannot tell are the same.
create index activity_of_security_type on countersign.activity (tenant, type, at, position)
    where split_part(type || '.', '.', 1) in ('security', 'access', 'erasure', 'legal_hold');

-- When each aggregate next needs attention.
create table countersign.deadlines (
    stream uuid primary key,
    due    timestamptz not null,
    kind   text not null,
    -- When somebody last read or polled a running turn through a node other than its own.
    watched timestamptz
);
create index on countersign.deadlines (due);
