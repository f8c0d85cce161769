mode: live
service: true
