-- Gives every table that grows with the log some thousands of rows. They are in the tenant of the real rows and newer
-- than those, so a query that takes the wrong index has to read them all.
create temporary table n as
select n, (select max(position) from countersign.events) + n as position, now() + n * interval '1 ms' as at, md5(n::text)::uuid as id,
    md5('ballast')::uuid as shared
from generate_series(1, 3000) n;

-- One stream, such as a device's, with each event in a trace of its own.
insert into countersign.events (position, append_id, at, stream, trace, subject, version, schema, type, tenant, hash, meta)
select position, 0, at, shared, id, shared, n, 1, 'visit.began', 'mercy', '', '{}' from n;
insert into countersign.checkpoints
select follower, max(position) from n, unnest('{views,retention/mercy}'::text[]) follower group by 1
on conflict (follower) do update set position = excluded.position;

-- From oldest to newest: security events, commands that expired, commands that succeeded, and the stream's events.
insert into countersign.activity (at, position, last_position, trace, stream, subject, user_ref, tenant, client, device, type, tool, state, workspace, agent)
select at + age, position, position, case when type = 'visit.began' then id else gen_random_uuid() end, shared, shared, shared,
    'mercy', 'kiosk', 'ballast', type, tool, state, '', agent
from n, (values
    (interval '1 min', 'security.ballast', '', '', ''), ('2 min', 'command.prepared', 'ballast', 'EXPIRED', ''),
    ('3 min', 'command.prepared', 'ballast', 'SUCCEEDED', ''), ('4 min', 'visit.began', '', '', 'ballast')) kind (age, type, tool, state, agent)
where state = '' or n % 2 = 0;

insert into countersign.keys (id, subject) select id, id from n;
insert into countersign.blobs select uuid_send(id), '', id, 1, null from n;
insert into countersign.exclusions select id, id from n;
insert into countersign.counters select id, 1 from n;
insert into countersign.overdue select id, 'mercy', 1, 1, at + interval '1 day' from n;
insert into countersign.deadlines select id, at + interval '1 day', 'command' from n;
insert into countersign.nonces select id, at + interval '1 day' from n;
insert into countersign.progress select id, at - interval '1 year', 0, 'mercy', 'ballast' from n;
insert into countersign.command_usage select at - interval '1 year', 'mercy', '', '', 0, 1, 1 from n;
insert into countersign.model_usage select at - interval '1 year', at - interval '1 year', 'mercy', '', '', '', '', 0, 1, 0, 0, 0, 0, 0, 0 from n;
