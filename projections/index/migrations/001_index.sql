-- +goose Up
-- One build of one tenant's index. Searches use the live one, while a rebuild fills another.
create table countersign.index_builds (
    id        integer generated always as identity primary key,
    tenant    text not null,
    state     text not null check (state in ('filling', 'live', 'retired')),
    -- How many of the tenant's changes it has seen.
    changes   integer not null default 0,
    documents integer not null default 0,
    passages  integer not null default 0,
    built_at  timestamptz not null default now()
);
create unique index on countersign.index_builds (tenant) where state = 'live';

create table countersign.index_documents (
    id       uuid not null,
    build    integer not null,
    -- Stands for it in index_postings. Numbers are spread evenly over the positive integers.
    number   integer not null,
    version  integer not null,
    passages integer not null,
    terms    bigint[] not null,
    primary key (build, id)
);
-- With number first, this cannot be mistaken for a way to find an id.
create unique index on countersign.index_documents (number, build);

-- A term is a keyed digest. It leads the key, so that no plan can walk a whole build, with statistics or without.
create table countersign.index_postings (
    term     bigint not null,
    build    integer not null,
    document integer not null,
    passage  integer not null,
    weight   real not null,
    primary key (term, build, document, passage) include (weight)
);
