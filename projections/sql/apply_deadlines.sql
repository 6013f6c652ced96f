with cleared as (delete from countersign.deadlines where stream = any($1::uuid[]))
insert into countersign.deadlines (stream, due, kind)
select unnest($2::uuid[]), unnest($3::timestamptz[]), unnest($4::text[])
on conflict (stream) do update set due = excluded.due
