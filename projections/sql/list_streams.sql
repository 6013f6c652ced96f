select at, position, stream from {newest}
where type = @type and tenant = @tenant and (@state = '' or state = @state)
    and (not @own or client = @client and user_ref = @user)
order by at desc, position desc
limit @limit
