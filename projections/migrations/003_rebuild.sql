-- +goose Up
-- A rebuild replays the log into these copies, and then repairs the live tables from them. They are made here so
-- that it needs no right to create a table. A migration that changes a table must change its copy.
create unlogged table countersign.rebuilt_activity (like countersign.activity, primary key (trace, stream));
create unlogged table countersign.rebuilt_deadlines (like countersign.deadlines, primary key (stream));
create unlogged table countersign.rebuilt_command_usage (like countersign.command_usage, primary key (quarter, tenant, workspace, tool));
create unlogged table countersign.rebuilt_model_usage (
    like countersign.model_usage, primary key (day, tenant, quarter, workspace, provider, model, currency));
create unlogged table countersign.rebuilt_progress (like countersign.progress, primary key (board));

-- Whatever empties the copies, such as a crash of Postgres or a failover, takes this row too.
create unlogged table countersign.rebuilt_intact (singleton boolean primary key default true check (singleton));

-- The latest rebuild. stage counts from 0, and after is the last key that the stage has dealt with.
create table countersign.rebuild (
    singleton  boolean primary key default true check (singleton),
    state      text not null default 'REPLAYING',
    started_at timestamptz not null default now(),
    stage      integer not null default 0,
    after      jsonb,
    position   bigint not null default 0,
    compared   bigint not null default 0,
    missing    bigint not null default 0,
    extra      bigint not null default 0,
    wrong      bigint not null default 0,
    boards     bigint not null default 0
);

-- Tables that were added to a database in use lack the events that the follower had passed.
insert into countersign.rebuild select where exists (select from countersign.events);
