-- +goose Up
-- Usage is summed by the quarter of an hour, since every time zone's day begins with one. position is that of the
-- latest event in a row's sums, so that no replay counts one again. Sums are numeric, so that none can overflow.
create table countersign.model_usage (
    quarter          timestamptz not null,
    day              date not null,
    tenant           text not null,
    workspace        text not null,
    provider         text not null,
    model            text not null,
    currency         text not null,
    position         bigint not null,
    attempts         bigint not null,
    failed           bigint not null,
    input_tokens     numeric not null,
    output_tokens    numeric not null,
    estimated_tokens numeric not null,
    -- In billionths of the currency's unit.
    cost             numeric not null,
    estimated_cost   numeric not null,
    primary key (day, tenant, quarter, workspace, provider, model, currency)
);
create index on countersign.model_usage (position);

create table countersign.command_usage (
    quarter   timestamptz not null,
    tenant    text not null,
    workspace text not null,
    tool      text not null,
    position  bigint not null,
    prepared  bigint not null,
    executed  bigint not null,
    primary key (quarter, tenant, workspace, tool)
);
create index on countersign.command_usage (position);

-- How far each conversation's tasks have come. stage only grows, so a replay changes nothing.
create table countersign.progress (
    board  uuid primary key,
    at     timestamptz not null,
    stage  integer not null,
    tenant text not null,
    agent  text not null
);
create index on countersign.progress (tenant, at);
