-- +goose Up
create table countersign.installation (
    singleton boolean primary key default true check (singleton),
    wrapped   bytea not null
);

-- All else that the key ring wraps: one content key per subject, and stored values. An erased subject has
-- no key until it next has content.
create table countersign.keys (
    id        uuid primary key,
    subject   uuid not null unique,
    wrapped   bytea,
    erased_at timestamptz
);

-- The keys of the ring that each running node holds.
create table countersign.ring_holders (
    node  uuid primary key,
    host  text not null,
    keys  bigint[] not null,
    until timestamptz not null
);

-- The streams whose content is past its term, up to a version.
create table countersign.overdue (
    stream  uuid primary key,
    tenant  text not null,
    version integer not null,
    weight  bigint not null,
    due     timestamptz not null
);
create index on countersign.overdue (tenant, due);

-- The id of the ring's key that a value is wrapped under.
create function countersign.wrapper(wrapped bytea) returns bigint
language sql immutable strict return ('x' || lpad(encode(substr(wrapped, 2, 4), 'hex'), 16, '0'))::bit(64)::bigint;

create function countersign.ring_lock_key() returns bigint
language sql immutable return 1129534290;

-- Returns the ring's key that wraps, and keeps it so until the commit. So nothing new comes under an old key.
-- +goose StatementBegin
create function countersign.hold_wrapper() returns bigint
language plpgsql volatile
as $$
begin
    perform pg_advisory_xact_lock_shared(countersign.ring_lock_key());
    return (select countersign.wrapper(wrapped) from countersign.installation);
end $$;
-- +goose StatementEnd

-- An epoch takes a new id, and keeps its lineage, whenever content is destroyed.
create table countersign.epochs (
    number         bigint generated always as identity primary key,
    id             uuid not null default gen_random_uuid(),
    lineage        uuid not null default gen_random_uuid(),
    after_position bigint not null,
    database       text not null,
    started_at     timestamptz not null default now()
);

-- Sealed content is inline, or else named by content_digest and kept in blobs.
create table countersign.events (
    position       bigint primary key,
    append_id      bigint not null,
    at             timestamptz not null,
    stream         uuid not null,
    trace          uuid not null,
    subject        uuid not null,
    key_id         uuid,
    version        integer not null,
    schema         smallint not null,
    type           text not null,
    tenant         text not null,
    hash           bytea not null,
    meta           bytea not null,
    content        bytea,
    content_digest bytea,
    unique (stream, version)
);
-- It tells at start-up whether a later release has written any event.
create index on countersign.events (schema) where schema > 1;
alter table countersign.events alter content set storage external;

create table countersign.blobs (
    digest          bytea primary key,
    content         bytea not null,
    stream          uuid not null,
    version         integer not null,
    -- Null once its event is known to have been committed.
    unchecked_since timestamptz default now()
);
create index on countersign.blobs (unchecked_since) where unchecked_since is not null;
alter table countersign.blobs alter content set storage external;

create table countersign.exclusions (
    key    uuid,
    holder uuid,
    primary key (key, holder)
);

create table countersign.counters (
    key   uuid primary key,
    value bigint not null
) with (fillfactor = 50);

create table countersign.checkpoints (
    follower text primary key,
    position bigint not null
);

-- The log's lock is advisory, since updating a head row slows to a crawl under a long snapshot.
create function countersign.lock_key() returns bigint
language sql immutable return 1129534286;

-- Changes when the data is restored, copied or promoted. Of its parts only the table can change under a session
-- that has written, so the others, which take reading a file, are worked out once.
create function countersign.database_identity() returns text
language sql volatile return coalesce(
    nullif(current_setting('countersign.server', true), ''),
    set_config('countersign.server', concat_ws('/',
        (pg_control_system()).system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8), current_database()), false)
) || '/' || 'countersign.events'::regclass::oid::text;

-- Gives the end of the log, and the expectations that do not hold, by their 1-based index. Index 0 is the epoch,
-- which has also ended if the log is shorter than the caller has seen it. The planner inlines this function.
-- +goose StatementBegin
create function countersign.standing(epoch uuid, seen bigint, identity text, streams uuid[], versions integer[])
returns table (head bigint, last bytea, stale integer[])
language sql stable
as $$
    select coalesce(l.position, 0), coalesce(l.hash, ''), case
        when seen <= coalesce(l.position, 0)
            and (select e.id = epoch and e.database = identity from countersign.epochs e order by e.number desc limit 1)
        then array(
            select x.n
            from (select unnest(streams) stream, unnest(versions) version, generate_series(1, cardinality(streams)) n) x
            where x.version <> coalesce(
                (select e.version from countersign.events e where e.stream = x.stream order by e.version desc limit 1), 0))
        else '{0}' end
    from (select) always left join (select position, hash from countersign.events order by position desc limit 1) l on true
$$;
-- +goose StatementEnd

-- +goose StatementBegin
create function countersign.stale(epoch uuid, seen bigint, streams uuid[], versions integer[]) returns integer[]
language plpgsql stable
set plan_cache_mode = force_generic_plan
as $$
declare
    identity text := countersign.database_identity();
begin
    return (select s.stale from countersign.standing(epoch, seen, identity, streams, versions) s);
end $$;
-- +goose StatementEnd

create function countersign.counted(keys uuid[]) returns bigint[]
language sql stable return array(
    select coalesce((select c.value from countersign.counters c where c.key = k.key), 0)
    from unnest(keys) with ordinality k(key, n) order by k.n);

-- Appends a whole batch, or nothing if a condition fails. It is volatile and locks first, so each later
-- statement sees every commit that came before the lock. hashes are the caller's, and stand only if the log ends with
-- guess. link is the last of them, and null unless the batch was appended.
-- An empty array may come as null. It joins no table, since a join that was planned for an empty one would read all of it.
-- +goose StatementBegin
create function countersign.append(
    epoch uuid, seen bigint, expect_streams uuid[], expect_versions integer[], free_keys uuid[],
    charge_keys uuid[], charge_amounts bigint[], charge_floors bigint[], charge_ceilings bigint[],
    hold_keys uuid[], hold_holders uuid[], release_keys uuid[], release_holders uuid[],
    guess bytea, hashes bytea[], digests bytea,
    append_ids bigint[], ats timestamptz[], streams uuid[], traces uuid[], subjects uuid[], key_ids uuid[],
    versions integer[], schemas smallint[], types text[], tenants text[],
    content_digests bytea[], contents bytea[], metas bytea[],
    out head bigint, out link bytea, out stale integer[], out held integer[], out counted bigint[])
language plpgsql volatile
as $$
declare
    -- An assignment costs far less than perform, which starts an executor.
    locked   boolean := pg_advisory_xact_lock(countersign.lock_key()) is not null;
    identity text := countersign.database_identity();
    last     bytea;
begin
    select s.head, s.last, s.stale into head, last, stale
    from countersign.standing(epoch, seen, identity, expect_streams, expect_versions) s;
    if cardinality(free_keys) > 0 then
        held := array(
            select f.n::integer from unnest(free_keys) with ordinality f(key, n)
            where (select true from countersign.exclusions x where x.key = f.key limit 1));
    end if;
    if cardinality(charge_keys) > 0 then
        counted := countersign.counted(charge_keys);
        if exists (select from unnest(counted, charge_floors, charge_ceilings) c(value, low, high)
                   where greatest(c.value, c.low) > c.high) then
            return;
        end if;
    end if;
    if cardinality(stale) > 0 or cardinality(held) > 0 then
        return;
    end if;

    link := last;
    if link <> coalesce(guess, '') then
        for i in 1 .. cardinality(streams) loop
            link := sha256(link || int8send(head + i) || substr(digests, i * 32 - 31, 32));
            hashes[i] := link;
        end loop;
    end if;
    link := hashes[cardinality(streams)];
    insert into countersign.events (
        position, append_id, at, stream, trace, subject, key_id, version, schema, type, tenant,
        hash, meta, content, content_digest)
    select generate_series(head + 1, head + cardinality(streams)), unnest(append_ids), unnest(ats),
        unnest(streams), unnest(traces), unnest(subjects), unnest(key_ids), unnest(versions), unnest(schemas),
        unnest(types), unnest(tenants), unnest(hashes), unnest(metas), unnest(contents), unnest(content_digests);
    head := head + cardinality(streams);

    if cardinality(release_keys) > 0 then
        delete from countersign.exclusions where ctid = any(array(
            select (select x.ctid from countersign.exclusions x where x.key = r.key and x.holder = r.holder)
            from unnest(release_keys, release_holders) r(key, holder)));
    end if;
    if cardinality(hold_keys) > 0 then
        insert into countersign.exclusions select unnest(hold_keys), unnest(hold_holders) on conflict do nothing;
    end if;
    if cardinality(charge_keys) > 0 then
        insert into countersign.counters
        select c.key, greatest(c.value, c.low) + c.amount
        from unnest(charge_keys, counted, charge_floors, charge_amounts) c(key, value, low, amount)
        on conflict (key) do update set value = excluded.value;
        counted := null;
    end if;
    if current_setting('synchronous_commit') = 'off' then
        perform set_config('synchronous_commit', 'on', true);
    end if;
end $$;
-- +goose StatementEnd

-- Returns the epoch in force, after starting one if the database is not the one the last epoch knew.
-- +goose StatementBegin
create function countersign.current_epoch(known uuid, seen bigint, force boolean) returns countersign.epochs
language plpgsql volatile
set lock_timeout = '2s'
as $$
declare
    epoch countersign.epochs;
    head  bigint;
begin
    perform pg_advisory_xact_lock(countersign.lock_key());
    select * into epoch from countersign.epochs order by number desc limit 1;
    select coalesce(max(position), 0) into head from countersign.events;
    if force or epoch.database is distinct from countersign.database_identity() or (epoch.lineage = known and head < seen) then
        insert into countersign.epochs (after_position, database)
        values (head, countersign.database_identity()) returning * into epoch;
    end if;
    return epoch;
end $$;
-- +goose StatementEnd
