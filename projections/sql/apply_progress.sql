-- The opening of a conversation comes first, and alone has the agent.
insert into countersign.progress as p
select board, min(at), max(stage), min(tenant), max(agent)
from unnest($1::uuid[], $2::timestamptz[], $3::integer[], $4::text[], $5::text[]) as step (board, at, stage, tenant, agent)
group by board
on conflict (board) do update set stage = excluded.stage where p.stage < excluded.stage
