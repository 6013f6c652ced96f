-- The database's clock and the node's must agree, so that one wrong clock cannot free a nonce early.
delete from countersign.nonces
where id = any(array(
    select id from countersign.nonces where expires < least(now(), $1) - $2::interval
    order by expires limit $3 for update skip locked))
