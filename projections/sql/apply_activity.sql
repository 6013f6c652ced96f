insert into countersign.activity as a (
    at, position, last_position, trace, stream, subject, user_ref, tenant, client, device, type, tool, state, workspace, agent)
select unnest($1::timestamptz[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::uuid[]), unnest($5::uuid[]),
    unnest($6::uuid[]), unnest($7::uuid[]), unnest($8::text[]), unnest($9::text[]), unnest($10::text[]),
    unnest($11::text[]), unnest($12::text[]), unnest($13::text[]), unnest($14::text[]), unnest($15::text[])
on conflict (trace, stream) do update
set last_position = excluded.last_position, state = coalesce(nullif(excluded.state, ''), a.state)
