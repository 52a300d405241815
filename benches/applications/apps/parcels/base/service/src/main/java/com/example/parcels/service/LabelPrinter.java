package com.example.parcels.service;

import com.example.parcels.Address;
import com.example.parcels.Zone;
import com.example.parcels.pricing.Coupons;

public class LabelPrinter {
    public String print(Shipment shipment) {
        if (!TrackingNumbers.isValid(shipment.getNumber())) {
            throw new IllegalArgumentException("bad number " + shipment.getNumber());
        }
        Address to = shipment.getTo();
        String customs = to.getZone() == Zone.WORLD ? "|CN23" : "";
        return to.getName() + "|" + to.getCountry() + "-" + to.getPostcode() + customs;
    }

    public String voucher(String code) {
        return code + ": " + Coupons.couponRate(code) + "% off";
    }
}
