// Inventory says which warehouse has an order's goods, and what they weigh.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
)

type parcel struct {
	Warehouse string `json:"warehouse"`
	Grams     int    `json:"grams"`
}

func pack(items int) parcel {
	const box, eachItem, smallOrder = 150, 320, 5
	packed := parcel{Warehouse: "Hangar 1", Grams: box + items*eachItem}
	if items > smallOrder {
		packed.Warehouse = "Cargo ramp"
	}
	return packed
}

func serveParcel(w http.ResponseWriter, r *http.Request) {
	items, err := strconv.Atoi(r.URL.Query().Get("items"))
	if err != nil || items < 1 {
		http.Error(w, "Ask for /parcel?items=3", http.StatusBadRequest)
		return
	}
	packed := pack(items)
	fmt.Printf("%d items weigh %d g\n", items, packed.Grams)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(packed)
}

func main() {
	port := os.Getenv("PORT")
	if port == "" {
		port = "5182"
	}
	http.HandleFunc("/", serveParcel)
	fmt.Println("Inventory is listening on http://localhost:" + port)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, nil))
}
